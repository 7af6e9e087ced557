"""After any change, the cache gives the output of a run without it, and spares other kernels."""

import os
import shutil

import pytest

from autoreg.check import pipeline, runner
from autoreg.source import tree
from tests.check.support import (
    ALL,
    FILES,
    HELPER,
    INFER_META,
    INNER,
    LINKED,
    PLAIN,
    YAML,
    allocates,
    check,
    function,
    include,
)
from tests.helpers import KERNELS, commit_all, git_init, kernel_file, replace_in, write_tree

WRAPPER = f"{KERNELS}/register.h"
FLUID = """
    class ConvertOp : public framework::OperatorWithKernel {
      void InferShape(framework::InferShapeContext* ctx) const override {}
    };
    REGISTER_OPERATOR(convert, ops::ConvertOp);
"""
EXECUTOR = """
    void Fake() {
      if (dtype == DataType::UNDEFINED) {
        if (op_type == "convert") {
          dtype = DataType::BOOL;
        }
      }
    }
"""
SIGNATURE = "PD_REGISTER_BASE_KERNEL_NAME(old_convert, convert);\n"


@pytest.fixture(autouse=True, params=["just written", "settled"])
def age(request, monkeypatch):
    """Files are told apart by their content when they are new, and by their stamps later."""
    if request.param == "settled":
        monkeypatch.setattr(tree.WorkTree, "is_settled", lambda self, path: True)


def edit(path, old, new):
    return lambda root: replace_in(root / path, old, new)


def add(files):
    return lambda root: write_tree(root, files)


def remove(path):
    return lambda root: (root / path).unlink()


CHANGES = {
    "a kernel": (edit(PLAIN, "Alloc<T>", "Alloc<bool>"), {"plain"}),
    "its dtypes": (edit(PLAIN, "double", "int"), {"plain"}),
    "a header": (edit(HELPER, "<Index>", "<bool>"), {"find"}),
    "a header's header": (edit(INNER, "int64_t", "int16_t"), {"find"}),
    "a header removed": (remove(INNER), {"find"}),
    "a definition": (edit(LINKED, "int32_t", "bool"), {"tally"}),
    "a definition removed": (remove(LINKED), {"tally"}),
    "a better definition added": (
        add({f"{KERNELS}/cpu/other.cc": function("Count", allocates("bool"))}),
        {"tally"},
    ),
    "one added to a file that was there": (
        edit(PLAIN, "namespace phi {", function("Count", allocates("bool")) + "namespace phi {"),
        {"plain", "tally"},
    ),
    "a kernel added": (add(kernel_file("extra")), {"extra"}),
    "a kernel removed": (remove(PLAIN), set()),
    "InferMeta": (edit(INFER_META, "set_dtype(dtype)", "set_dtype(x.dtype())"), {"convert"}),
    "the YAML": (edit(YAML, "ConvertInferMeta", "IgnoreInferMeta"), ALL),
    "a fluid operator added": (add({"paddle/fluid/operators/convert_op.cc": FLUID}), ALL),
    "the executor added": (
        add({"paddle/fluid/framework/new_executor/interpreter/static_build.cc": EXECUTOR}),
        ALL,
    ),
}


@pytest.mark.parametrize(("change", "at_most"), CHANGES.values(), ids=list(CHANGES))
def test_a_change_redoes_what_rests_on_it(root, redone, change, at_most):
    assert redone(root) == ALL
    change(root)
    assert redone(root) <= at_most
    assert redone.outputs[0] != redone.outputs[1]
    assert redone(root) == set()


def test_a_file_that_nothing_reads_redoes_nothing(root, redone):
    redone(root)
    write_tree(root, {f"{KERNELS}/cpu/other.cc": function("Other", "Count(dev_ctx, out);")})
    os.utime(root / PLAIN)
    assert redone(root) == set()


def test_a_file_that_only_speaks_of_a_function_is_not_read_for_it(root, redone):
    redone(root)
    prose = 'const char* doc = R"DOC(\nCount the items {\n)DOC";\n// then Count them {\n'
    write_tree(root, {f"{KERNELS}/cpu/other.cc": prose})
    assert redone(root) == set()


def test_a_signature_is_noticed(root, redone):
    redone(root)
    write_tree(root, {"paddle/phi/ops/compat/convert_sig.cc": SIGNATURE})
    assert "convert" in redone(root)


@pytest.mark.parametrize("folder", [f"{KERNELS}/funcs", "paddle/common"])
def test_an_include_that_starts_to_resolve(root, redone, folder):
    header = f"{folder}/later.h"
    write_tree(root, kernel_file("late", "Later(dev_ctx, out);", prelude=include(header)))
    redone(root)
    for kind in ("bool", "int16_t"):
        write_tree(root, {header: function("Later", allocates(kind))})
        assert "late" in redone(root)
    assert len(set(redone.outputs)) == 3


def test_a_header_that_shapes_a_registration(root, redone):
    define = "#define REGISTER(name) PD_REGISTER_KERNEL(name, CPU, ANY, phi::PlainKernel, TYPES) {}"
    replace_in(root / PLAIN, "namespace phi {", f"{include(WRAPPER)}\nnamespace phi {{")
    replace_in(root / PLAIN, "PD_REGISTER_KERNEL", "REGISTER(second)\nPD_REGISTER_KERNEL")
    types = "paddle/common/types.h"
    for files in (
        {WRAPPER: "", types: "#define TYPES float\n"},
        {WRAPPER: f"{include(types)}\n{define}\n"},
        {types: "#define TYPES float, int\n"},
        {WRAPPER: f"{include(types)}\n{define.replace('CPU', 'XPU')}\n"},
    ):
        write_tree(root, files)
        redone(root)
    assert len(set(redone.outputs)) == 4


def test_a_link_that_is_pointed_at_an_equal_file(root, redone):
    for name in ("one", "two"):
        shutil.copy(root / PLAIN, root / f"{name}.cc")
    for name in ("one", "two"):
        (root / PLAIN).unlink()
        (root / PLAIN).symlink_to(root / f"{name}.cc")
        redone(root)
    assert redone.outputs[0] != redone.outputs[1]


def test_an_edit_that_keeps_size_and_modification_time(root, redone):
    redone(root)
    before = (root / INNER).stat()
    replace_in(root / INNER, "int64_t", "int16_t")
    os.utime(root / INNER, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert redone(root) == {"find"}


def test_a_file_that_is_edited_and_restored_during_a_run(root, redone, monkeypatch):
    redone(root, "plain")
    check_one = runner.check_one

    def meddling(*arguments):
        write_tree(root, {INNER: FILES[INNER].replace("int64_t", "bool")})
        checked = check_one(*arguments)
        write_tree(root, {INNER: FILES[INNER]})
        return checked

    with monkeypatch.context() as patch:
        patch.setattr(runner, "check_one", meddling)
        check(root, "find")
    redone(root)
    assert "int64" in redone.outputs[-1][1]


def test_a_failed_analysis_is_unknown_and_is_not_kept(root, redone, monkeypatch):
    def failing(analyzer, registration):
        raise MemoryError("none left")

    with monkeypatch.context() as patch:
        patch.setattr(pipeline, "_compared", failing)
        code, output, _ = check(root)
    assert code == 0
    assert "the analysis failed with MemoryError" in output
    assert redone(root) == ALL


def test_a_commit_shares_with_the_work_tree(root, redone):
    git_init(root)
    redone(root)
    assert redone(root, "--rev", "HEAD") == set()
    replace_in(root / INNER, "int64_t", "int16_t")
    assert redone(root) == {"find"}
    commit_all(root)
    assert redone(root, "--rev", "HEAD") == set()
    assert redone(root, "--rev", "HEAD~") == {"find"}
    assert redone(root) == set()


def test_paddle_under_a_plugin(root, redone, tmp_path):
    (source,) = kernel_file("find", "Locate(dev_ctx, out);", prelude=include(HELPER)).values()
    source = source.replace("PD_REGISTER_KERNEL(find, CPU", "PD_REGISTER_PLUGIN_KERNEL(find, npu")
    plugin = write_tree(tmp_path / "plugin", {"backends/npu/kernels/find_kernel.cc": source})
    redone(plugin)
    assert redone(plugin, "--paddle", root) == {"find"}
    assert redone(plugin, "--paddle", root) == set()
    replace_in(root / INNER, "int64_t", "int16_t")
    assert redone(plugin, "--paddle", root) == {"find"}
    assert len(set(redone.outputs)) == 3
