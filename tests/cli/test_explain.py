import re
from itertools import takewhile

import pytest

from tests.gate.trees import operator
from tests.helpers import EXAMPLE, KERNELS, autoreg, kernel_file, write_tree

PLUGIN = EXAMPLE.with_name("mini-plugin")


def rows(text):
    return [re.split(r" {2,}", line.strip()) for line in text.splitlines()]


def reads(root, *arguments):
    sites = autoreg("explain", *arguments, "--format", "json", repo=root).json["registrations"]
    return {site["backend"]: site.get("reads") for site in sites}


def test_backends_stand_side_by_side():
    run = autoreg("explain", "layer_norm", repo=EXAMPLE)
    assert run.code == 0
    assert ["XPU", f"{KERNELS}/xpu/layer_norm_kernel.cc:4", "float32"] in rows(run.stdout)
    half = "float32 for float16, otherwise the kernel's dtype"
    assert ["GPU", "missing", half, "the kernel's dtype"] in rows(run.stdout)


def test_a_dynamic_output_is_traced_through_the_visitor_to_its_attribute():
    text = autoreg("explain", "unique", repo=EXAMPLE).stdout
    steps = ["allocated as IndexT", "VisitDataTypeTiny", "attribute `dtype`"]
    assert re.search(".*\n".join(rf" +\S+_impl\.h:\d+: .*{step}" for step in steps), text)


def table(root, name="k"):
    """The rows of the first table of cases."""
    lines = rows(autoreg("explain", name, repo=root).stdout)
    start = next(at for at, row in enumerate(lines) if row[0] == "T")
    return list(takewhile(lambda row: len(row) == len(lines[start]), lines[start:]))


def test_the_kernel_the_infer_meta_and_the_block_stand_side_by_side(tmp_path):
    body = "dev_ctx.template Alloc<std::conditional_t<std::is_integral<T>::value, float, T>>(out);"
    write_tree(
        tmp_path, kernel_file("k", body, dtypes="float, double, int, int64_t") | operator("k")
    )
    assert table(tmp_path) == [
        ["T", "kernel", "CountInferMeta", "registration"],
        ["float32 float64", "T", "T", "T"],
        ["int32 int64", "float32", "T (!)", "T (!)"],
    ]
    (site,) = autoreg("explain", "k", "--format", "json", repo=tmp_path).json["registrations"]
    (cases,) = site["outputs"][0]["cases"]
    faulty = [(row["declared"], row["produced"]) for row in cases["rows"] if row["is_fault"]]
    assert (cases["verdict"], faulty) == ("disagrees", [("int32", "float32"), ("int64", "float32")])


def test_a_dtype_that_is_never_set_is_untrue_in_every_case():
    assert {row[3] for row in table(EXAMPLE, "unique")[1:]} == {"unset (!)"}


def nested_kernel():
    body = "if (wide) { if (exact) <int64_t>; else <int>; } else if (tiny) <bool>; else <T>;"
    body = re.sub(r"<\w+>", r"dev_ctx.template Alloc\g<0>(out)", body)
    parameters = "const DenseTensor& x, bool wide, bool exact, bool tiny, DenseTensor* out"
    return kernel_file("k", body, parameters=parameters)


def test_a_nested_rule_is_a_table_of_cases(tmp_path):
    assert table(write_tree(tmp_path, nested_kernel())) == [
        ["T", "when", "kernel", "registration"],
        ["any", "`wide` and `exact`", "int64", "T (!)"],
        ["any", "`wide`", "int32", "T (!)"],
        ["any", "`tiny`", "bool", "T (!)"],
        ["any", "otherwise", "T", "T"],
    ]


def test_elsewhere_a_nested_rule_is_only_summed_up(tmp_path):
    text = autoreg("check", repo=write_tree(tmp_path, nested_kernel())).stdout
    gist = "int64 or int32 or bool or the kernel's dtype, depending on `wide`, `exact` and `tiny`"
    assert f"  rule: {gist}\n" in text


@pytest.mark.parametrize(("test", "first"), [("skip", "int32"), ("!skip", "bool")])
def test_an_operand_without_a_spelling_is_named_by_its_test(tmp_path, test, first):
    arms = ["dev_ctx.template Alloc<int>(out);", "dev_ctx.template Alloc<bool>(out);"]
    body = (
        "bool skip = false; if (flag) skip = Peek(flag.get());\n"
        f"if ({test}) {arms[0]} else {arms[1]}"
    )
    parameters = "const DenseTensor& x, const paddle::optional<DenseTensor>& flag, DenseTensor* out"
    write_tree(tmp_path, kernel_file("k", body, parameters=parameters))
    assert table(tmp_path)[1][1:3] == ["`flag && skip`", first]


def test_a_plugin_stands_beside_paddle():
    text = autoreg("explain", "top_k_v2", "--paddle", EXAMPLE, repo=PLUGIN).stdout
    assert ["acme", "wrong", "int32", "int64"] in rows(text)
    assert ["Paddle GPU", "missing", "int64", "the kernel's dtype"] in rows(text)
    assert "backends disagree" in text


def test_a_kernel_that_is_not_ported_yet_shows_paddles():
    run = autoreg("explain", "abs", "--paddle", EXAMPLE, "--format", "json", repo=PLUGIN)
    assert [site["tree"] for site in run.json["registrations"]] == ["paddle"]


def test_a_parameter_is_followed_through_helpers_and_conditions():
    found = reads(EXAMPLE, "topk", "--param", "sorted")
    (cpu,), (gpu,), (xpu,) = found["CPU"], found["GPU"], found["XPU"]
    assert (cpu["file"], len(cpu["through"])) == (f"{KERNELS}/funcs/select_largest.h", 1)
    assert gpu["conditions"] == ["k > 32"]
    assert xpu["how"] == "enforced to be true"


def test_a_parameter_is_found_by_its_position_where_its_name_differs(tmp_path):
    def backend(name, flag, body):
        parameters = f"const DenseTensor& x, bool {flag}, DenseTensor* out"
        return kernel_file("k", body, backend=name, parameters=parameters)

    files = backend("CPU", "fast", "") | backend("GPU", "quick", "if (quick) return;")
    write_tree(tmp_path, files | backend("XPU", "/*fast*/", ""))
    found = reads(tmp_path, "k", "--param", "fast")
    assert {name: len(each) for name, each in found.items()} == {"CPU": 0, "GPU": 1, "XPU": 0}
    text = autoreg("explain", "k", "--param", "fast", repo=tmp_path).stdout
    assert "CPU:\n    never read" in text and "here it is called `quick`" in text


def test_an_unknown_parameter_is_refused_with_the_real_ones():
    error = autoreg("explain", "topk", "--param", "sort", repo=EXAMPLE).error
    assert "x, k, sorted, out, indices" in error
