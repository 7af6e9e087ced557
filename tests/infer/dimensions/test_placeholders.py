"""Static build runs InferMeta on tensors that have no dimensions."""

import pytest

from tests.helpers import autoreg, write_tree
from tests.infer.declared import trees

SET = "index->set_dtype(dtype);"
UNDEFINED = "kernel->OutputAt(1).SetDataType(phi::DataType::UNDEFINED);"
BUILDER = trees.EXECUTOR.replace("static_build", "interpreter_util")
RANK_CHECK = 'PADDLE_ENFORCE_GE(x.dims().size(), 1, "no scalar");'
HELPERS = """
int Last(const DDim& dims) { return dims[dims.size() - 1]; }
int Rank(const DDim& dims) { return dims.size(); }
void Wrap(int* axis, int rank) { if (*axis < 0) { *axis += rank; } }
"""


def output(root, code, more=None, executor=True):
    """The JSON of `index`, whose InferMeta runs `code` and then sets the right dtype."""
    files = trees.pick(meta=f"{code}\n{SET}", block=UNDEFINED)
    files[trees.INFER_META] = files[trees.INFER_META].replace("void Pick", HELPERS + "void Pick")
    if executor:
        files[trees.EXECUTOR] = trees.executor()[trees.EXECUTOR]
    write_tree(root, files | (more or {}))
    run = autoreg("check", "pick", "--format", "json", "--select", "undefined", repo=root)
    return run.json["registrations"][0]["outputs"][1]


@pytest.mark.parametrize(
    ("code", "note"),
    [
        (RANK_CHECK, "this check fails"),
        ('PADDLE_ENFORCE_LT(code, x.dims().size(), "axis");', "when `code >= -1`"),
        ('if (x.dims().size() <= 0) { PADDLE_ENFORCE_EQ(code, 0, "0-D"); }', "when `code != 0`"),
        ('if (flag && x.numel() == 0) { PADDLE_THROW("empty"); }', "when `flag` is true"),
        ("auto dims = x.dims(); dims[code] = -1;", "past the rank"),
        ("out->set_dims({x.dims().at(0)});", "past the rank"),
        ("out->set_dims({Last(y.dims())});", "past the rank"),
        ("auto last = [&](int n) { return x.dims()[n]; }; last(1);", "past the rank"),
        ("int n = 8 / common::product(x.dims());", "divides by zero"),
        ('PADDLE_ENFORCE_EQ(x.dims(), y.dims(), "a parameter has its dims");', "if only"),
        ("int n = 8 % x.numel();", "divides by zero"),
        ('int a = -1; Wrap(&a, Rank(x.dims())); PADDLE_ENFORCE_GE(a, 0, "axis");', "check fails"),
        ('switch (x.dims().size()) { case 1: break; default: PADDLE_THROW("rank"); }', "fails"),
        ("if (extra) { out->set_dims({extra.dims()[0]}); }", "past the rank"),
    ],
)
def test_an_infer_meta_that_needs_dimensions_is_no_supplier(tmp_path, code, note):
    found = output(tmp_path, code)
    (fault,) = found["faults"]
    assert found["infer_meta"]["verdict"] == "unset"
    assert (fault["code"], fault["impact"]) == ("undefined-throws", "static-build")
    assert fault["file"] == trees.INFER_META
    assert note in fault["note"]


@pytest.mark.parametrize(
    "code",
    [
        "out->set_dims(x.dims()); out->share_lod(x);",
        'PADDLE_ENFORCE_GT(code, 0, "fails with real dimensions too");',
        'PADDLE_ENFORCE_LE(x.dims().size(), 6, "holds for -1");',
        "if (x.dims().size() > 0) { out->set_dims({x.dims()[0]}); }",
        "bool wide = x.dims().size() > 1 && x.dims()[1] > 4;",
        "for (int i = 0; i < x.dims().size(); ++i) { int n = 4 / x.dims()[i]; }",
        "auto dims = common::vectorize(x.dims()); dims.push_back(code); int n = dims[1];",
        "out->set_dims({common::product(x.dims()) / 2});",
        'if (x.dims().size() > 6) { PADDLE_THROW("rank"); }\nPADDLE_ENFORCE_GT(code, 0, "code");',
        f"if (Rank(x.dims()) < 1) {{ {SET} return; }}\nint n = Last(x.dims());",
    ],
)
def test_harmless_uses_of_dimensions(tmp_path, code):
    found = output(tmp_path, code)
    assert (found["infer_meta"]["verdict"], found["faults"]) == ("agrees", [])


@pytest.mark.parametrize(
    ("code", "note"),
    [
        ("Elsewhere(x.dims());", "can't be followed"),
        ("std::vector<int> ones(x.dims().size(), 1);", "for a size"),
        ("for (size_t i = 0; i < x.dims().size(); ++i) { Note(i); }", "for a size"),
    ],
)
def test_a_failure_that_is_only_possible_is_a_doubt_and_no_fault(tmp_path, code, note):
    found = output(tmp_path, code)
    assert (found["infer_meta"]["verdict"], found["faults"]) == ("cant_tell", [])
    assert note in found["infer_meta"]["evidence"][0]["note"]


def test_an_attribute_that_may_be_a_tensor_is_a_doubt(tmp_path):
    compat = "- op : pick\n  scalar :\n    code :\n      tensor_name : CodeTensor\n"
    found = output(tmp_path, "", {trees.YAML.replace("ops.", "op_compat."): compat})
    assert found["infer_meta"]["verdict"] == "cant_tell"


def test_only_a_runtime_check_counts(tmp_path):
    def verdict(test):
        meta = f"if ({test}) {{ {RANK_CHECK} }}\n{SET}"
        files = trees.pick(meta=meta, block=UNDEFINED) | trees.executor()
        source = files[trees.INFER_META].replace("* index)", "* index, MetaConfig config)")
        write_tree(tmp_path, files | {trees.INFER_META: source})
        run = autoreg("check", "pick", "--format", "json", "--no-cache", repo=tmp_path)
        return run.json["registrations"][0]["outputs"][1]["infer_meta"]["verdict"]

    assert (verdict("config.is_runtime"), verdict("!config.is_runtime")) == ("unset", "agrees")


@pytest.mark.parametrize(
    ("more", "verdict"),
    [
        ({BUILDER: "void Build() { op->Info().infer_shape_(&ctx); }"}, "agrees"),
        ({BUILDER: "void Build() { if (!static_build) { Info().infer_shape_(&c); } }"}, "unset"),
        ({"paddle/phi/core/ddim.h": "class DDim { DDim() : rank_(1) {} };"}, "agrees"),
        ({"paddle/common/ddim.cc": "DDim::DDim() : rank_(-1) { dim_[0] = 0; }"}, "unset"),
    ],
)
def test_the_placeholders_are_read_from_the_tree(tmp_path, more, verdict):
    assert output(tmp_path, RANK_CHECK, more)["infer_meta"]["verdict"] == verdict


def test_a_tree_without_static_build_has_no_placeholders(tmp_path):
    assert output(tmp_path, RANK_CHECK, executor=False)["infer_meta"]["verdict"] == "agrees"


def test_a_branch_keeps_infer_meta_from_the_placeholders(tmp_path):
    found = output(tmp_path, RANK_CHECK, trees.executor(by_attribute=["pick"]))
    assert (found["infer_meta"]["verdict"], found["faults"]) == ("agrees", [])
