"""A helper from another file is analysed once, and each call still gets its own answer."""

from dataclasses import replace

import pytest

from autoreg.infer.kernels import runs
from autoreg.infer.shortcuts import contracts
from tests.infer.cases import KERNELS, Case, Unknown, cases, in_phi

TWO_OUTPUTS = "const DenseTensor& x, const DenseTensor& y, bool a, DenseTensor* p, DenseTensor* out"
CONTEXT = "const CPUContext& c"


def calling(helpers, body, expected):
    files = {f"{KERNELS}/helpers.h": in_phi(helpers)}
    return Case(body, expected, parameters=TWO_OUTPUTS, files=files)


@cases(
    for_each_type=calling(
        f"template <typename U> void Make({CONTEXT}, DenseTensor* t) {{ c.Alloc<U>(t); }}",
        "Make<int>(ctx, p); Make<T>(ctx, out);",
        ["int32", "T"],
    ),
    a_flag_decides=calling(
        f"void Make({CONTEXT}, bool wide, DenseTensor* t) {{"
        "  if (wide) c.Alloc<int64_t>(t); else c.Alloc<int>(t); }",
        "Make(ctx, true, p); Make(ctx, false, out);",
        ["int64", "int32"],
    ),
    a_dtype_decides=calling(
        f"void Make({CONTEXT}, DataType kind, DenseTensor* t) {{ c.Alloc(t, kind); }}",
        "Make(ctx, DataType::BOOL, p); Make(ctx, DataType::INT8, out);",
        ["bool", "int8"],
    ),
    one_tensor_twice=calling(
        f"void Make({CONTEXT}, DenseTensor* s, DenseTensor* t) {{"
        "  c.Alloc<bool>(t); c.Alloc<int>(s); }",
        "DenseTensor local; Make(ctx, &local, p); Make(ctx, out, out);",
        ["bool", "int32"],
    ),
    either_of_two_tensors=calling(
        f"void Make({CONTEXT}, DenseTensor* t) {{ c.Alloc<int>(t); }}",
        "ctx.Alloc<T>(p); ctx.Alloc<T>(out); Make(ctx, a ? p : out);",
        ["dynamic", "dynamic"],
    ),
    a_local_that_is_needed_later=calling(
        f"void Make({CONTEXT}, bool wide, DenseTensor* s, DenseTensor* t) {{"
        "  c.Alloc<bool>(t); if (wide) c.Alloc<int64_t>(s); else c.Alloc<int>(s); }",
        "DenseTensor local; Make(ctx, true, &local, p); out->ShareDataWith(local);",
        ["bool", "int64"],
    ),
    a_flag_that_it_sets=calling(
        f"void Make({CONTEXT}, bool* done, DenseTensor* t) {{ c.Alloc<bool>(t); *done = true; }}",
        "bool done = false; Make(ctx, &done, p);"
        "if (done) ctx.Alloc<int>(out); else ctx.Alloc<T>(out);",
        ["bool", "int32"],
    ),
    a_tensor_that_it_keeps=calling(
        "void Keep(std::vector<DenseTensor*>* kept, DenseTensor* t) { kept->push_back(t); }",
        "std::vector<DenseTensor*> kept; ctx.Alloc<T>(out); Keep(&kept, out);"
        "ctx.Alloc<int>(kept[0]);",
        "int32",
    ),
    a_local_that_it_also_reaches_through_a_long_list=calling(
        f"void Make({CONTEXT}, std::vector<DenseTensor*> all, DenseTensor* s, DenseTensor* t) {{"
        "  c.Alloc<int>(all[8]); t->ShareDataWith(*s); }",
        "DenseTensor l, s; ctx.Alloc<bool>(&s);"
        "Make(ctx, {&l, &l, &l, &l, &l, &l, &l, &l, &s}, &s, out);",
        "int32",
    ),
    builds_that_differ=calling(
        f"void Make({CONTEXT}, DenseTensor* t) {{\n#ifdef PADDLE_WITH_MKLML\n"
        "c.Alloc<int>(t);\n#else\nc.Alloc<bool>(t);\n#endif\n}",
        "Make(ctx, out);",
        Unknown(),
    ),
    a_typed_read=calling(
        f"void Use({CONTEXT}, const DenseTensor& s, DenseTensor* t) {{"
        "  c.Alloc<bool>(t); s.data<int>(); }",
        "Use(ctx, y, p); out->ShareDataWith(y);",
        "int32",
    ),
    a_typed_read_that_the_call_rules_out=calling(
        f"void Use({CONTEXT}, const DenseTensor& s, bool reads, DenseTensor* t) {{"
        "  c.Alloc<bool>(t); if (reads) s.data<int>(); }",
        "Use(ctx, y, false, p); y.data<int64_t>(); out->ShareDataWith(y);",
        "int64",
    ),
    a_typed_read_for_some_dimensions=calling(
        f"void Use({CONTEXT}, const DenseTensor& s, DenseTensor* t) {{"
        "  c.Alloc<bool>(t); if (s.dims()[0] > 2) s.data<int>(); }",
        "Use(ctx, y, p); out->ShareDataWith(y);",
        "int32",
    ),
    a_typed_read_under_a_global_flag=calling(
        f"extern bool FLAGS_dump; void Use({CONTEXT}, const DenseTensor& s, DenseTensor* t) {{"
        "  c.Alloc<bool>(t); if (FLAGS_dump) s.data<int>(); }",
        "Use(ctx, y, p); y.data<int64_t>(); out->ShareDataWith(y);",
        "int64",
    ),
    a_typed_read_on_either_side_of_a_flag=calling(
        f"void Use({CONTEXT}, const DenseTensor& s, bool wide, DenseTensor* t) {{"
        "  c.Alloc<bool>(t); if (wide) { s.data<int>(); } else { s.data<int>(); } }",
        "Use(ctx, y, true, p); out->ShareDataWith(y);",
        "int32",
    ),
    a_typed_read_that_a_derived_flag_rules_out=calling(
        f"void Use({CONTEXT}, const DenseTensor& s, int mode, DenseTensor* t) {{"
        "  c.Alloc<bool>(t); bool reads = false; if (mode > 1) reads = true;"
        "  if (reads) s.data<int>(); }",
        "Use(ctx, y, 0, p); y.data<int64_t>(); out->ShareDataWith(y);",
        "int64",
    ),
    a_typed_read_that_a_field_rules_out=calling(
        f"struct User {{ bool reads; void Use({CONTEXT}, const DenseTensor& s, DenseTensor* t) {{"
        "  c.Alloc<bool>(t); if (reads) s.data<int>(); } };",
        "User user{false}; user.Use(ctx, y, p); y.data<int64_t>(); out->ShareDataWith(y);",
        "int64",
    ),
    a_typed_read_that_an_empty_list_rules_out=calling(
        f"void Use({CONTEXT}, const DenseTensor& s, std::vector<int> axes, DenseTensor* t) {{"
        "  c.Alloc<bool>(t); if (!axes.empty()) s.data<int>(); }",
        "Use(ctx, y, std::vector<int>(), p); y.data<int64_t>(); out->ShareDataWith(y);",
        "int64",
    ),
    a_typed_read_of_a_tensor_that_its_dtype_picks=calling(
        f"void Use({CONTEXT}, const DenseTensor* s, DenseTensor* t) {{"
        "  c.Alloc<bool>(t); s->data<int>(); }",
        "DenseTensor cast; ctx.Alloc<int>(&cast);"
        "Use(ctx, y.dtype() == DataType::INT64 ? &cast : &y, p); out->ShareDataWith(y);",
        "dynamic",
    ),
    a_test_of_the_dtype_that_guards_a_later_read=calling(
        f"void Probe({CONTEXT}, const DenseTensor& s, bool* half, DenseTensor* t) {{"
        "  c.Alloc<bool>(t); if (s.dtype() == DataType::FLOAT16) *half = true; }",
        "bool half = false; Probe(ctx, y, &half, p); if (!half) y.data<float>();"
        "if (y.dtype() == DataType::FLOAT16) ctx.Alloc<int>(out); else ctx.Alloc<bool>(out);",
        "dynamic",
    ),
)
def test_calls_to_another_file(case):
    case.check()


@pytest.mark.parametrize(
    ("write", "expected"),
    [
        ("c.Alloc<U>(t);", "attribute `dtype`"),
        ("c.Alloc<bool>(t);", "bool"),
        ("if (std::is_same<U, int>::value) c.Alloc<bool>(t); else c.Alloc<U>(t);", "dynamic"),
        (
            'PD_VISIT_ALL_TYPES(CppTypeToDataType<U>::Type(), "", [&] { c.Alloc<data_t>(t); });',
            "attribute `dtype`",
        ),
    ],
)
def test_a_helper_for_a_type_that_an_attribute_picks(write, expected):
    helper = f"template <typename U> void Make({CONTEXT}, DenseTensor* t) {{ {write} }}"
    body = 'PD_VISIT_ALL_TYPES(dtype, "probe", [&] { Make<data_t>(ctx, out); });'
    Case(body, expected, files={f"{KERNELS}/helpers.h": in_phi(helper)}).check()


def test_the_evidence_leads_through_each_call():
    helpers = f"void Make({CONTEXT}, DenseTensor* t) {{\nc.Alloc<int>(t);\n}}"
    case = calling(helpers, "Make(ctx, p);\nMake(ctx, out);", None)
    lines = [[case.line(e.location) for e in each["float32"].evidence] for each in case.tables()]
    assert lines == [["c.Alloc<int>(t);", "Make(ctx, p);"], ["c.Alloc<int>(t);", "Make(ctx, out);"]]


def test_a_buffer_that_is_filled_out_of_sight_rests_on_the_input_that_sizes_it():
    helpers = """
        void CopyBytes(void* to, const void* from, int count);
        void ToVector(const DenseTensor& from, std::vector<bool>* to) {
          bool* buffer = new bool[from.numel()];
          to->resize(from.numel());
          CopyBytes(buffer + 0, from.data<bool>(), from.numel());
          for (int i = 0; i < from.numel(); ++i) (*to)[i] = buffer[i];
        }"""
    body = """
        std::vector<bool> skips; ToVector(y, &skips);
        if (skips[0]) ctx.Alloc<int>(out); else ctx.Alloc<T>(out);"""
    calling(helpers, body, "dynamic").check()


TENSOR_MAP = "using Named = std::map<std::string, std::vector<DenseTensor*>>;"
BOTH_IN_A_MAP = (
    "ctx.Alloc<int>(p); ctx.Alloc<T>(out);"
    'Named named; named["P"] = {p}; named["Out"] = {out}; Run(ctx, named);'
)
INPUT_IN_A_MAP = 'Named named; named["Y"] = {const_cast<DenseTensor*>(&y)}; Run(ctx, named);'


def running(runner, expected, body=BOTH_IN_A_MAP):
    return calling(f"{TENSOR_MAP} void Run({CONTEXT}, Named& named) {{ {runner} }}", body, expected)


@cases(
    keeps_each_dtype=running(
        "for (auto& entry : named) for (auto* t : entry.second) c.Alloc(t, t->dtype());",
        ["int32", "T"],
    ),
    retypes_one_by_its_key=running('c.Alloc<bool>(named.at("P")[0]);', ["bool", "T"]),
    retypes_all=running(
        "for (auto& entry : named) c.Alloc<bool>(entry.second[0]);", ["bool", "bool"]
    ),
    copies_one_dtype_to_another=running(
        'c.Alloc(named.at("Out")[0], named.at("P")[0]->dtype());', ["int32", "int32"]
    ),
    moves_a_pointer_to_another_key=running(
        'named.at("Out") = named.at("P");',
        ["bool", "T"],
        BOTH_IN_A_MAP + 'ctx.Alloc<bool>(named["Out"][0]);',
    ),
    swaps_two_pointers=running(
        'std::swap(named.at("Out")[0], named.at("P")[0]);',
        ["bool", "T"],
        BOTH_IN_A_MAP + 'ctx.Alloc<bool>(named["Out"][0]);',
    ),
    adds_a_pointer=running(
        'named.at("Out").push_back(named.at("P")[0]);',
        ["bool", "T"],
        BOTH_IN_A_MAP + 'ctx.Alloc<bool>(named["Out"].back());',
    ),
    removes_a_key=running(
        'named.erase("P");',
        ["int32", "bool"],
        BOTH_IN_A_MAP + "for (auto& entry : named) ctx.Alloc<bool>(entry.second[0]);",
    ),
    reads_an_input=running(
        'named.at("Y")[0]->data<int64_t>();',
        "int64",
        INPUT_IN_A_MAP + "out->ShareDataWith(y);",
    ),
    gives_storage_to_one_without=running(
        'c.Alloc<bool>(named.at("P")[0]);',
        ["bool", "T"],
        'ctx.Alloc<T>(out); Named named; named["P"] = {p}; Run(ctx, named);',
    ),
)
def test_a_runner_that_takes_a_map_of_tensors(case):
    case.check()


def test_a_long_runner_costs_the_kernel_no_steps(monkeypatch):
    monkeypatch.setattr(runs, "_RERUN_STEPS", 300)
    monkeypatch.setattr(runs, "_RERUN_GROWTH", 0)
    again = "for (auto& entry : named) for (auto* t : entry.second) c.Alloc(t, t->dtype());"
    running(again * 40, ["int32", "T"]).check_with(shortcuts=True)


@pytest.mark.parametrize(
    ("own_read", "expected"), [("y.data<int64_t>();", "int64"), ("", "the dtype of input `y`")]
)
def test_no_dtype_is_assumed_for_an_input_that_a_long_runner_gets(monkeypatch, own_read, expected):
    monkeypatch.setattr(contracts, "_FOR_A_HELPER", contracts._FOR_A_HELPER._replace(steps=1))
    body = f"{own_read} {INPUT_IN_A_MAP} out->ShareDataWith(y);"
    running('named.at("Y")[0]->data<int64_t>();', expected, body).check_with(shortcuts=True)


def test_kernels_of_other_dtypes_share_a_contract():
    helper = f"template <typename U> void Make({CONTEXT}, DenseTensor* t) {{"
    helper += "if (std::is_same<U, double>::value) c.Alloc<int>(t); else c.Alloc<U>(t); }"
    case = calling(helper, "Make<T>(ctx, out);", None)
    second = "PD_REGISTER_KERNEL(other, CPU, ALL_LAYOUT, phi::ProbeKernel, double, bool) {}\n"
    analyzer, probe = replace(case, source=case.text + second).open()
    analyzer.infer(probe)
    (other,) = analyzer.checkout.registrations(["other"])
    table = analyzer.infer(other).outputs[-1].inferred
    assert {key: each.value for key, each in table.items()} == {"float64": "int32", "bool": "bool"}
    assert len(analyzer.world.contracts) == 1
