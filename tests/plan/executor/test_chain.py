"""Branches of the executor, for operators whose InferMeta can't supply a dtype."""

import itertools

import pytest

from tests.helpers import autoreg, git, git_init, write_tree
from tests.infer.declared import trees
from tests.infer.declared.trees import (
    BY_ATTRIBUTE,
    BY_CODE,
    BY_FLAG,
    BY_INPUT,
    BY_PRESENCE,
    EXECUTOR,
    INFER_META,
    KERNEL,
)
from tests.plan.repair.support import Patched

SET = "index->set_dtype(dtype);"
NEEDS_DIMS = "out->set_dims({x.dims()[code]});"
COMPAT = "paddle/phi/api/yaml/op_compat.yaml"
OLD_NAMES = """
- op : pick (pick_v2)
  inputs :
    {x : X, y : Y, extra : Extra}
  attrs :
    {flag : narrow}
"""
HELPERS = """
bool InputExisted(const RuntimeContext& runtime_ctx, const std::string& name);
phi::DataType InferMPDType(const RuntimeContext& runtime_ctx, const std::string name) {
  auto dtype = GetInputDType(runtime_ctx, name);
  return dtype == phi::DataType::FLOAT16 ? phi::DataType::FLOAT32 : dtype;
}
"""


def pick(kernel=BY_ATTRIBUTE, meta="", **options):
    """Its InferMeta is right about the first output."""
    return trees.pick(kernel, f"out->set_dtype(x.dtype());\n{meta}", **options)


def executor(**branches):
    """One with all of Paddle's helpers, and no blacklist."""
    source = trees.executor(**branches)[EXECUTOR].partition("\n\n")[2]
    return {EXECUTOR: source.replace("void FakeInit", HELPERS + "void FakeInit")}


def test_an_infer_meta_that_needs_dims_is_replaced_by_the_branch_that_suits(tmp_path):
    done = Patched(tmp_path, pick(meta=NEEDS_DIMS + SET) | executor())
    assert (done.status, done.changed) == ("ready", {KERNEL, EXECUTOR})
    assert 'op_type == "arg_max" || op_type == "pick" || op_type == "zip"' in done.code(EXECUTOR)


def test_an_infer_meta_that_needs_none_gets_no_branch(tmp_path):
    assert Patched(tmp_path, pick(meta=SET) | executor()).changed == {KERNEL}


def test_an_existing_line_that_throws_gets_its_branch(tmp_path):
    block = "kernel->OutputAt(1).SetDataType(phi::DataType::UNDEFINED);"
    done = Patched(tmp_path, pick(meta=NEEDS_DIMS + SET, block=block) | executor())
    assert (done.status, done.changed) == ("ready", {EXECUTOR})


@pytest.mark.parametrize(
    ("kernel", "code"),
    [
        (BY_CODE, 'phi::TransToPhiDataType(op.Attr<int>("code"))'),
        (BY_FLAG, 'op.Attr<bool>("narrow") ? phi::DataType::INT32 : phi::DataType::INT64'),
        (BY_PRESENCE, 'GetInputDType(runtime_ctx, "Extra")'),
    ],
)
def test_a_new_branch_has_the_helpers_and_the_old_names(tmp_path, kernel, code):
    files = pick(kernel, NEEDS_DIMS) | {COMPAT: OLD_NAMES}
    done = Patched(tmp_path, files | executor(by_input=["a"], by_attribute=["zip"]))
    branch = done.code(EXECUTOR).partition('} else if (op_type == "pick_v2") {')[2]
    assert done.status == "ready"
    assert f"dtype = {code};" in branch.partition('else if (op_type == "zip")')[0]
    run = autoreg("check", "pick", "--format", "json", repo=tmp_path)
    supply = run.json["registrations"][0]["outputs"][1]["infer_meta"]
    assert (supply["verdict"], "branch" in supply["supplier"]) == ("agrees", True)


@pytest.mark.parametrize(
    ("others", "order"), [("a b", "a b pick"), ("y z", "pick y z"), ("a z", "a pick z")]
)
def test_a_new_branch_stands_in_alphabetical_order(tmp_path, others, order):
    first, second = others.split()
    files = pick(BY_FLAG, NEEDS_DIMS) | executor(by_input=[first], by_attribute=[second])
    pieces = Patched(tmp_path, files).code(EXECUTOR).split('if (op_type == "')[1:]
    assert [piece.partition('"')[0] for piece in pieces] == order.split()


@pytest.mark.parametrize(("compat", "joins"), [(OLD_NAMES, True), ("- op : pick (pick_v2)", False)])
def test_a_branch_is_joined_only_if_it_spells_the_argument_as_programs_do(tmp_path, compat, joins):
    done = Patched(tmp_path, pick(BY_INPUT, NEEDS_DIMS) | {COMPAT: compat} | executor())
    assert ('op_type == "count" || op_type == "pick_v2"' in done.code(EXECUTOR)) == joins
    assert ('GetInputDType(runtime_ctx, "y")' in done.code(EXECUTOR)) != joins


def test_no_branch_asks_for_the_dtype_of_an_input_that_may_be_absent(tmp_path):
    files = pick("if (extra) { phi::Cast<T>(dev_ctx, x, extra->dtype(), index); }", NEEDS_DIMS)
    chain = executor()[EXECUTOR].replace('"Y"', '"extra"')
    code = Patched(tmp_path, files | {EXECUTOR: chain}).code(EXECUTOR)
    assert 'op_type == "count" || op_type == "pick"' not in code
    assert '"pick") { dtype = GetInputDType' not in code


def test_a_helper_that_the_executor_lacks_is_not_called(tmp_path):
    done = Patched(tmp_path, pick(BY_PRESENCE, NEEDS_DIMS) | trees.executor())
    assert done.changed <= {INFER_META}
    assert "`InputExisted`" in done.todo


def test_outputs_with_different_rules_get_no_branch_and_no_line(tmp_path):
    kernel = BY_ATTRIBUTE + BY_FLAG.replace("index", "out")
    meta = f"{NEEDS_DIMS}{SET} out->set_dtype(flag ? DataType::INT32 : DataType::INT64);"
    done = Patched(tmp_path, trees.pick(kernel, meta) | executor())
    assert (done.status, done.changed) == ("blocked", set())
    assert f"{INFER_META}:7: PickInferMeta throws" in done.todo
    assert "`out` and `index` have different rules" in done.todo


def test_a_branch_has_to_suit_the_backends_that_were_not_asked_for(tmp_path):
    block = "kernel->OutputAt(1).SetDataType(phi::DataType::UNDEFINED);"
    other = trees.operator("pick", BY_FLAG, backend="GPU", block=block)[0]
    write_tree(tmp_path, pick(meta=NEEDS_DIMS + SET) | other | executor())
    assert autoreg("patch", "pick", "--backend", "CPU", repo=tmp_path).stdout == ""


def test_the_chain_serves_where_infer_meta_lacks_the_attribute(tmp_path):
    files = pick(parameters="const MetaTensor& x", param="x")
    done = Patched(tmp_path, files | trees.executor("pick"))
    assert (done.delisted, done.changed) == (True, {KERNEL, EXECUTOR})


def test_line_ends_and_a_byte_order_mark_stay(tmp_path):
    files = pick(BY_FLAG, NEEDS_DIMS) | executor()
    files[EXECUTOR] = b"\xef\xbb\xbf" + files[EXECUTOR].replace("\n", "\r\n").encode()
    assert Patched(tmp_path, files).status == "ready"
    data = (tmp_path / EXECUTOR).read_bytes()
    assert data.startswith(b"\xef\xbb\xbfnamespace") and data.count(b"\n") == data.count(b"\r\n")


def test_the_git_branches_of_several_operators_merge_in_any_order(tmp_path):
    kernels = {"a_pick": BY_FLAG, "b_pick": BY_ATTRIBUTE, "c_pick": BY_ATTRIBUTE, "zz": BY_FLAG}
    files, functions = executor() | {trees.YAML: ""}, []
    for name, kernel in kernels.items():
        source, entry = trees.operator(name, kernel, meta=f"{name}_InferMeta")
        files |= source | {trees.YAML: files[trees.YAML] + entry}
        rule = "dtype" if kernel == BY_ATTRIBUTE else "flag ? DataType::INT32 : DataType::INT64"
        body = f"{NEEDS_DIMS} out->set_dtype(x.dtype()); index->set_dtype({rule});"
        functions.append(trees.function(body, f"{name}_InferMeta"))
    root = git_init(write_tree(tmp_path, files | trees.infer_meta(*functions)))
    entries = autoreg("batch", "--format", "json", repo=root).json["entries"]
    assert [each["status"] for each in entries] == ["ready"] * 4
    merged = set()
    for order in itertools.permutations({each["branch"] for each in entries}):
        git(root, "checkout", "-q", "--detach", "main")
        for branch in order:
            git(root, "merge", "-q", "--no-edit", branch)
        merged.add(git(root, "rev-parse", "HEAD^{tree}"))
    assert len(merged) == 1
    assert autoreg("check", "--fail-on", "all", repo=root).code == 0


@pytest.mark.parametrize(
    ("others", "order"),
    [("arg_max zip", "arg_max pick zip"), ("zip", "pick zip"), ("b a", "b a pick")],
)
def test_a_delisted_operator_joins_the_attribute_branch_in_order(tmp_path, others, order):
    done = Patched(tmp_path, pick() | trees.executor("pick", by_attribute=others.split()))
    assert (done.status, done.delisted) == ("ready", True)
    tests = " || ".join(f'op_type == "{name}"' for name in order.split())
    assert f"else if ({tests})" in done.code(EXECUTOR)
    assert SET in done.code(INFER_META)


def test_the_branch_gets_the_legacy_op_type(tmp_path):
    compat = {"paddle/phi/api/yaml/op_compat.yaml": "- op : pick (pick_v2)"}
    done = Patched(tmp_path, pick() | compat | trees.executor("pick_v2"))
    assert 'op_type == "pick_v2"' in done.code(EXECUTOR)


@pytest.mark.parametrize(
    ("kernel", "listed"), [(BY_INPUT, "pick"), (BY_CODE, "pick"), (BY_ATTRIBUTE, "x")]
)
def test_no_branch_is_joined_for_another_rule_or_without_delisting(tmp_path, kernel, listed):
    done = Patched(tmp_path, pick(kernel) | trees.executor(listed))
    assert done.status == "ready"
    assert '"pick"' not in done.code(EXECUTOR)


def test_no_branch_is_joined_that_would_spoil_another_undefined_output(tmp_path):
    block = "kernel->OutputAt(0).SetDataType(phi::DataType::UNDEFINED);"
    files = pick(meta="out->set_dtype(x.dtype());", block=block)
    done = Patched(tmp_path, files | trees.executor("pick"))
    assert done.delisted
    assert '"pick"' not in done.code(EXECUTOR)


def test_a_branch_that_disagrees_keeps_the_operator_listed(tmp_path):
    done = Patched(tmp_path, pick(meta=SET) | trees.executor("pick", by_input=["pick"]))
    assert (done.status, done.changed) == ("partial", {KERNEL})
    assert EXECUTOR in done.todo
