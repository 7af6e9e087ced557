import pytest

from autoreg.check.disagreements import disagreements
from autoreg.check.runner import Runner
from autoreg.paddle.checkout import Checkout
from autoreg.plan.blocks.suggest import suggested_fix
from autoreg.source.tree import WorkTree
from tests.helpers import write_tree
from tests.plan.support import FILE, registration, runner_for, setter


@pytest.mark.parametrize(
    ("output", "line", "status", "fix"),
    [
        ("T", None, "ok", None),
        ("int64", "INT64", "ok", None),
        ("int64", None, "missing", setter(0, "INT64")),
        ("int64", "INT32", "wrong", setter(0, "INT64")),
        ("T", "INT32", "wrong", "remove SetDataType from kernel->OutputAt(0)"),
        ("int64", "UNDEFINED", "imprecise", setter(0, "INT64")),
        ("dynamic", "UNDEFINED", "ok", None),
        ("dynamic", None, "missing", setter(0, "UNDEFINED")),
        ("dynamic", "kernel_key.dtype()", "wrong", setter(0, "UNDEFINED")),
        ("unwritten", "INT32", "ok", None),
        ("unknown", None, "unknown", None),
        ("T?", "INT32", "ok", None),
        ("T?", "UNDEFINED", "ok", None),
        ("int64", "Opaque()", "unknown", None),
    ],
)
def test_status_and_fix(tmp_path, output, line, status, fix):
    write_tree(tmp_path, {FILE: registration(*([setter(0, line)] if line else []))})
    (checked,) = runner_for(tmp_path, {"op": [output]}).check()
    (finding,) = checked.findings
    assert (finding.status, suggested_fix(checked, finding)) == (status, fix)


def test_an_index_past_the_last_output_is_wrong(tmp_path):
    write_tree(tmp_path, {FILE: registration("// one", setter(1, "INT64"))})
    (checked,) = runner_for(tmp_path, {"op": ["T"]}).check()
    assert [(f.index, f.status) for f in checked.findings] == [(0, "ok"), (1, "wrong")]
    assert checked.findings[1].evidence[0].location.line == 3


def test_a_kernel_that_is_defined_nowhere_is_unknown(tmp_path):
    write_tree(tmp_path, {FILE: registration()})
    (checked,) = Runner(Checkout(WorkTree(tmp_path)), cache=False).check()
    assert [finding.status for finding in checked.findings] == ["unknown"]
    assert checked.problem


@pytest.mark.parametrize(
    ("on_gpu", "disputed"), [("int32", [("float32",)]), ("int64", []), ("unknown", [])]
)
def test_backends_that_disagree(tmp_path, on_gpu, disputed):
    write_tree(
        tmp_path, {FILE: registration() + registration(dtypes="float").replace("CPU", "GPU")}
    )
    tables = {"op": lambda each: [on_gpu if each.backend == "GPU" else "int64"]}
    assert [each.dtypes for each in disagreements(runner_for(tmp_path, tables).check())] == disputed
