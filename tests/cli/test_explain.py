import re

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


def test_a_plugin_stands_beside_paddle():
    text = autoreg("explain", "top_k_v2", "--paddle", EXAMPLE, repo=PLUGIN).stdout
    assert ["acme", "wrong", "int32", "int64"] in rows(text)
    assert ["Paddle GPU", "missing", "int64", "the kernel's dtype"] in rows(text)
    assert "backends disagree" in text


def test_a_kernel_that_is_not_ported_yet_shows_paddles():
    run = autoreg("explain", "unique", "--paddle", EXAMPLE, "--format", "json", repo=PLUGIN)
    assert [site["tree"] for site in run.json["registrations"]] == ["paddle", "paddle"]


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
