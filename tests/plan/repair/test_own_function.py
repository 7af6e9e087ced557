"""Operators that a shared InferMeta fails get a function of their own."""

import itertools

import pytest

from tests.helpers import autoreg, git, git_init, write_tree
from tests.plan.repair.support import (
    ALLOC,
    HEADER,
    SOURCE,
    TO_FLOAT,
    YAML,
    Patched,
    entry,
    faults,
    infer_metas,
    operators,
)

SHARE = "out->share_meta(x);"
NEW = "UnchangedIntToFloatInferMeta"
KERNELS = {
    "exp": TO_FLOAT,
    "is_odd": ALLOC.format("bool"),
    "log": TO_FLOAT,
    "sin": ALLOC.format("T"),
}
FUNCTIONS = (
    "AbsInferMeta",
    "ZetaInferMeta",
    "TopInferMeta",
    "UnchangedInferMeta",
    "WhereInferMeta",
)


def tree(**options):
    return operators("UnchangedInferMeta", **KERNELS, **options) | infer_metas(
        **dict.fromkeys(FUNCTIONS, SHARE)
    )


def test_the_shared_function_stays_and_is_called(tmp_path):
    done = Patched(tmp_path, tree(), ["is_odd"])
    assert done.status == "ready"
    assert (
        f"void UnchangedInferMeta(const MetaTensor& x, MetaTensor* out) {{ {SHARE} }} "
        "void UnchangedToBoolInferMeta(const MetaTensor& x, MetaTensor* out) { "
        "UnchangedInferMeta(x, out); out->set_dtype(phi::DataType::BOOL); } void Where"
    ) in done.code(SOURCE)
    assert "void UnchangedToBoolInferMeta(const MetaTensor& x, MetaTensor* out); void Where" in (
        done.code(HEADER)
    )
    assert faults(tmp_path, "is_odd", "sin") == []


def test_it_stays_even_if_the_guard_would_spare_the_others(tmp_path):
    files = operators("UnchangedInferMeta", exp=TO_FLOAT) | infer_metas(UnchangedInferMeta=SHARE)
    floats = operators("UnchangedInferMeta", "float", sin=ALLOC.format("T"))
    done = Patched(tmp_path, files | floats | {YAML: files[YAML] + floats[YAML]}, ["exp"])
    assert f"func : {NEW} kernel : func : exp" in done.code(YAML)


def test_a_function_that_fails_all_its_operators_alike_is_edited(tmp_path):
    files = operators("LogInferMeta", exp=TO_FLOAT, log=TO_FLOAT) | infer_metas(LogInferMeta=SHARE)
    assert {YAML, HEADER}.isdisjoint(Patched(tmp_path, files, ["exp"]).changed)
    assert faults(tmp_path, "log") == ["missing"]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "spelling",
    [
        "infer_meta :\n    func : {}  # was UnchangedInferMeta",
        "infer_meta:\n    # func : UnchangedInferMeta\n    param: [x]\n    func: '{}'",
        "infer_meta : {{func : {}}}",
    ],
)
def test_only_the_name_changes_in_the_yaml(tmp_path, spelling, newline):
    def yaml(function):
        own = entry("exp", "?").replace("infer_meta :\n    func : ?", spelling.format(function))
        text = "\ufeff# 算子\n" + entry("sin", "UnchangedInferMeta") + own
        return text.replace("\n", newline).encode()

    Patched(tmp_path, tree() | {YAML: yaml("UnchangedInferMeta")}, ["exp"])
    assert (tmp_path / YAML).read_bytes() == yaml(NEW)


def test_every_definition_and_functor_is_pointed_at_it(tmp_path):
    legacy, fluid = "paddle/phi/ops/yaml/legacy/static_ops.yaml", "paddle/fluid/operators/exp_op.cc"
    functor = """
        DECLARE_INFER_SHAPE_FUNCTOR(exp, ExpFunctor, PD_INFER_META(phi::UnchangedInferMeta));
        REGISTER_OPERATOR(exp, ops::ExpOp, ExpFunctor);
    """
    done = Patched(tmp_path, tree() | {legacy: entry("exp", FUNCTIONS[3]), fluid: functor}, ["exp"])
    assert [path for path in (YAML, legacy, fluid) if NEW not in done.code(path)] == []


def test_the_generators_list_of_functions_with_a_config_gains_it(tmp_path):
    generator = "paddle/fluid/pir/dialect/op_generator/op_build_gen.py"
    files = tree() | {generator: "_NEED_CONFIG = {\n    'UnchangedInferMeta',\n    'Z',\n}\n"}
    config = "const MetaTensor& x, MetaTensor* out, MetaConfig config"
    files |= infer_metas(config, UnchangedInferMeta=SHARE)
    files[HEADER] = (
        files[HEADER].replace("config", "config = MetaConfig()").replace("void", "PADDLE_API void")
    )
    done = Patched(tmp_path, files, ["exp"])
    assert f"'UnchangedInferMeta', '{NEW}', 'Z'" in done.code(generator)
    assert f"PADDLE_API void {NEW}({config} = MetaConfig());" in done.code(HEADER)
    assert f"void {NEW}({config}) {{ UnchangedInferMeta(x, out, config);" in done.code(SOURCE)


def test_an_input_that_is_read_in_place_is_not_retyped(tmp_path):
    files = operators(
        FUNCTIONS[3],
        more="  inplace : (x -> out)\n",
        exp=f"x.data<T>(); {TO_FLOAT}",
        sin=KERNELS["sin"],
    )
    done = Patched(tmp_path, files | infer_metas(UnchangedInferMeta=SHARE), ["exp"])
    assert "&& !out->is_same_tensor(x)) { out->set_dtype(" in done.code(SOURCE)


def test_a_later_patch_uses_the_function_again(tmp_path):
    Patched(tmp_path, tree(), ["exp"])
    run = autoreg("patch", "log", repo=tmp_path)
    assert (f"+    func : {NEW}" in run.stdout, "unary" in run.stdout) == (True, False)


def test_a_name_that_is_taken_is_not_used(tmp_path):
    files = tree() | infer_metas(UnchangedInferMeta=SHARE, **{NEW: ""})
    assert "func : ExpInferMeta" in Patched(tmp_path, files, ["exp"]).code(YAML)


def test_batch_gives_operators_with_one_need_one_branch(tmp_path):
    root = git_init(write_tree(tmp_path, tree()))
    document = autoreg("batch", "--format", "json", repo=root).json
    assert {each["name"]: each["status"] for each in document["entries"]} == dict.fromkeys(
        ["exp", "is_odd", "log"], "ready"
    )
    diff = git(root, "diff", "main", "autoreg/exp")
    assert (diff.count(f"+void {NEW}("), diff.count(f"+    func : {NEW}")) == (2, 2)


@pytest.mark.parametrize("order", list(itertools.permutations(["exp", "log"])))
def test_patches_that_were_made_apart_merge_in_any_order(tmp_path, order):
    root = git_init(write_tree(tmp_path, tree()))
    for name in order:
        assert autoreg("patch", name, "--branch", repo=root).code == 0
    for name in order:
        git(root, "merge", "--no-edit", f"autoreg/{name}")
    assert (root / SOURCE).read_text().count(NEW) == 1
    assert faults(root, "exp", "log", "sin") == []


def test_files_saved_on_windows_get_the_same_function(tmp_path):
    def saved(data):
        return b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n")

    plain, windows = tmp_path / "plain", tmp_path / "windows"
    Patched(plain, tree(), ["exp"])
    Patched(windows, {path: saved(text.encode()) for path, text in tree().items()}, ["exp"])
    for path in (SOURCE, HEADER, YAML):
        assert (windows / path).read_bytes() == saved((plain / path).read_bytes())
