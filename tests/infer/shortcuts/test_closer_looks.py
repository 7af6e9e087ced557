"""What a first run skips, postpones or remembers is made up for where an answer rests on it."""

from autoreg.infer.kernels import runs
from tests.infer.cases import HALF, Case, Unknown, cases

FILL = "void Fill(const CPUContext& c, DenseTensor* t) { c.Alloc<int>(t); }"
PADDING = "n += 1; " * 40  # makes a block long enough to be parsed apart
WRITER = """
    template <typename X> struct Writer {
      void Write(const CPUContext& c, DenseTensor* t) const { c.Alloc<X>(t); }
      void operator()(const CPUContext& c, DenseTensor* t) const { Base()->Write(c, t); }
      const Writer<X>* Base() const { return this; }
    };
    template <typename X> Writer<X> GetWriter(const CPUContext& c) { return Writer<X>(); }
    template <typename F> void Apply(const CPUContext& c, F f, DenseTensor* t) { f(c, t); }
"""


@cases(
    local_filled_by_a_helper=Case("DenseTensor t; Fill(ctx, &t); *out = t;", "int32", FILL),
    local_filled_in_a_branch=Case(
        "DenseTensor t; ctx.Alloc<int>(&t); if (n > 2) { Fill(ctx, &t); } out->ShareDataWith(t);",
        "int32",
        FILL,
    ),
    object_from_a_factory=Case("auto w = GetWriter<int>(ctx); w.Write(ctx, out);", "int32", WRITER),
    object_from_a_getter=Case("Writer<bool> w; w(ctx, out);", "bool", WRITER),
    object_only_handed_on=Case("Writer<int> w; Apply(ctx, w, out);", "int32", WRITER),
    field_of_a_plain_object=Case(
        "Options o; o.kind = phi::DataType::INT64; ctx.Alloc(out, o.kind);",
        "int64",
        "struct Options { DataType kind; };",
    ),
    call_in_the_argument_of_a_resize=Case(
        "ctx.Alloc<T>(out); DenseTensor t; t.Resize({Count(ctx, out)});",
        "int32",
        "int Count(const CPUContext& c, DenseTensor* t) { c.Alloc<int>(t); return 1; }",
    ),
    getter_called_twice=Case(
        "ctx.Alloc<T>(out); Use(Pick(out)); ctx.Alloc<int>(Pick(out));",
        "int32",
        "DenseTensor* Pick(DenseTensor* t) { return t; }\nvoid Use(DenseTensor* t) {}",
    ),
    own_object_holds_the_output=Case(
        "Make(ctx, out);",
        "int32",
        """
        struct Slot { DenseTensor* t; };
        void Make(const CPUContext& c, DenseTensor* t) { Slot s; s.t = t; c.Alloc<int>(s.t); }
        """,
    ),
    const_vector_of_outputs=Case(
        "const std::vector<DenseTensor*> outs = {out}; Fill(ctx, outs[0]);", "int32", FILL
    ),
    alias_in_each_dispatch=Case(
        """
        using Wide = typename std::conditional<std::is_same<T, float>::value, double, float>::type;
        if (std::is_same<T, float>::value) ctx.Alloc<Wide>(out); else ctx.Alloc<Wide>(out);
        """,
        {"float32": "float64", "float16": "float32"},
        dtypes=HALF,
    ),
)
def test_skipped_code(case):
    case.check()


@cases(
    nested=Case(f"if (flag) {{ {PADDING} if (n) {{ {PADDING} ctx.Alloc<int>(out); }} }}", "int32"),
    switch=Case(f"switch (n) {{ case 1: {PADDING} ctx.Alloc<int>(out); break; }}", "int32"),
    closure=Case(f"auto f = [&]() {{ {PADDING} ctx.Alloc<int>(out); }}; f();", "int32"),
)
def test_long_blocks(case):
    case.check()


def test_a_line_in_a_long_block_keeps_its_number():
    case = Case(f"if (flag) {{\n{PADDING}\n\n  ctx.Alloc<int>(out);\n}}")
    assert case.line(case.tables()[0]["float32"].evidence[0].location) == "ctx.Alloc<int>(out);"


def test_an_arm_that_throws_for_a_dtype_gives_it_nothing():
    body = """
        DenseTensor t;
        if (std::is_same<T, float>::value && flag) {
          ctx.Alloc<float>(&t);
        } else if (std::is_same<T, double>::value && n > 0) {
          ctx.Alloc<int64_t>(&t);
        } else {
          PADDLE_THROW(errors::Unimplemented("no"));
        }
        *out = t;
    """
    Case(body, {"float32": "float32", "float64": "int64"}).check()


def test_when_a_closer_look_costs_too_much_the_settled_outputs_stand(monkeypatch):
    monkeypatch.setattr(runs, "_RERUN_STEPS", 1)
    monkeypatch.setattr(runs, "_RERUN_GROWTH", 0)
    Case(
        "ctx.Alloc<bool>(mask); DenseTensor t; Fill(ctx, &t); *out = t;",
        ["bool", Unknown("too many calls", "ProbeKernel")],
        FILL,
        "const DenseTensor& x, DenseTensor* mask, DenseTensor* out",
    ).check_with(shortcuts=True)
