import pytest

from autoreg.model.errors import UserError
from autoreg.paddle.checkout import Checkout
from autoreg.paddle.names import is_known, resolve
from autoreg.source.tree import WorkTree
from tests.helpers import kernel_file, kernel_source, write_tree

KERNELS = "topk sum add_n sgd sgd_sparse numel fft_c2r fft_c2c index_select dedupe_rows logical_or"
ENTRIES = "top_k sgd numl ftt_c2r fft_c2x select dedupe_rows_flat dedupe_rows_grad logical_xor"
YAML = {"topk": "topk", "sum": "sum", "add_n": "add_n", "sgd_": "sgd, sgd_sparse, sgd_gone"}


@pytest.fixture(scope="module")
def paddle(tmp_path_factory):
    files = {}
    for kernel in KERNELS.split():
        files |= kernel_file(kernel, prelude="void DedupeRowsFlat(int);")
    entries = ", ".join(f'"{entry}"' for entry in ENTRIES.split())
    files |= {
        "paddle/fluid/framework/new_executor/interpreter/interpreter_util.cc": (
            f"std::set<std::string> OpsNeedSetOutputDtypeWhenRegisterPhiKernel = {{{entries}}};"
        ),
        "paddle/fluid/operators/top_k_op.cc": (
            "REGISTER_OP_CPU_KERNEL(top_k, ops::TopkKernel<float>);\n"
            "REGISTER_OP_CPU_KERNEL(old_pool, ops::PoolKernel<float>);\n"
        ),
        "paddle/phi/api/yaml/ops.yaml": "".join(
            f"- op : {name}\n  kernel :\n    func : {kernels}\n"
            for name, kernels in {**YAML, "logical_xor": "logical_xor"}.items()
        ),
        "paddle/phi/api/yaml/op_compat.yaml": (
            "- op : topk (top_k_v2)\n- op : sum (reduce_sum)\n- op : add_n (sum)\n"
        ),
    }
    return WorkTree(write_tree(tmp_path_factory.mktemp("paddle"), files))


@pytest.fixture(scope="module")
def checkout(paddle):
    return Checkout(paddle)


@pytest.mark.parametrize(
    ("name", "kernels", "listed"),
    [
        ("topk", "topk", "top_k"),
        (" TopK ", "topk", "top_k"),
        ("top_k_v2", "topk", "top_k"),
        ("SGD", "sgd sgd_sparse", "sgd"),
        ("sgd_", "sgd sgd_sparse", "sgd"),
        ("sgd_sparse", "sgd_sparse", ""),
        ("sum", "sum", ""),
        ("reduce_sum", "sum", ""),
        ("fft_c2c", "fft_c2c", ""),
        ("logical_or", "logical_or", ""),
        ("old_pool", "old_pool", ""),
    ],
)
def test_exact_names(checkout, name, kernels, listed):
    target = resolve(checkout, name)
    assert (target.kernels, target.listed) == (tuple(kernels.split()), tuple(listed.split()))
    assert target.guess is None


@pytest.mark.parametrize(
    ("entry", "kernel"),
    [
        ("TOP_K", "topk"),
        ("numl", "numel"),
        ("ftt_c2r", "fft_c2r"),
        ("dedupe_rows_flat", "dedupe_rows"),
    ],
)
def test_an_inexact_entry_is_a_guess(checkout, entry, kernel):
    target = resolve(checkout, entry)
    assert (target.name, target.kernels) == (entry.lower(), (kernel,))
    assert target.listed == (entry.lower(),)
    assert f"`{kernel}`" in target.guess


def test_a_kernel_brings_its_misspelt_entry_and_says_so(checkout):
    target = resolve(checkout, "numel")
    assert target.listed == ("numl",)
    assert "`numl`" in target.guess


@pytest.mark.parametrize("entry", ["select", "fft_c2x", "dedupe_rows_grad"])
def test_an_entry_without_one_clear_match_is_dead(checkout, entry):
    target = resolve(checkout, entry)
    assert (target.kernels, target.operators, target.listed) == ((), (), (entry,))


def test_an_operator_without_a_kernel_is_neither_misspelt_nor_dead(checkout):
    target = resolve(checkout, "logical_xor")
    assert (target.kernels, target.operators) == ((), ("logical_xor",))


def test_an_alias_overrides_a_guess(checkout):
    aliases = {"NUML": "sum"}
    target = resolve(checkout, "numl", aliases)
    assert (target.kernels, target.listed, target.guess) == (("sum",), ("numl",), None)
    assert resolve(checkout, "sum", aliases).listed == ("numl",)
    assert resolve(checkout, "numel", aliases).listed == ()


def test_a_bad_alias_is_refused_only_where_it_is_used(checkout):
    with pytest.raises(UserError, match=r"alias of 'numl'.*'nothing'"):
        resolve(checkout, "numl", {"numl": "nothing"})
    assert resolve(checkout, "topk", {"numl": "nothing"}).kernels == ("topk",)


@pytest.mark.parametrize(("name", "near"), [("numell", "numel"), ("index", "index_select")])
def test_a_name_that_is_not_listed_is_never_guessed(checkout, name, near):
    with pytest.raises(UserError, match=f"nearest names are {near}"):
        resolve(checkout, name)


@pytest.mark.parametrize("name", ["", "_", "a(b", "排序", "x" * 5000], ids=lambda name: name[:5])
def test_nonsense_is_an_unknown_name(checkout, name):
    with pytest.raises(UserError, match="no kernel or operator"):
        resolve(checkout, name)


def test_is_known_does_not_guess(checkout):
    assert all(is_known(checkout, name) for name in ("TOPK", "top_k_v2", "select", "sgd_sparse"))
    assert not any(is_known(checkout, name) for name in ("numell", "status", ""))


def test_a_plugin_takes_operator_names_from_paddle(tmp_path, paddle):
    source = kernel_source("topk", backend="npu").replace("_REGISTER_", "_REGISTER_PLUGIN_")
    plugin = WorkTree(write_tree(tmp_path, {"backends/npu/kernels/topk_kernel.cc": source}))
    assert resolve(Checkout(plugin), "top_k").kernels == ("topk",)
    assert resolve(Checkout(plugin, paddle), "top_k_v2").kernels == ("topk",)
    with pytest.raises(UserError, match="--paddle"):
        resolve(Checkout(plugin), "top_k_v2")
    with pytest.raises(UserError, match="no kernel registered"):
        resolve(Checkout(plugin, paddle), "sgd")
