import pytest

from autoreg.model.errors import UserError
from autoreg.paddle.checkout import Checkout, find_root
from autoreg.source.tree import WorkTree
from tests.helpers import write_tree

FILE = "paddle/phi/kernels/cpu/op_kernel.cc"
HEADER = "paddle/phi/kernels/macros.h"
PLAIN = "PD_REGISTER_KERNEL(op, CPU, ALL_LAYOUT, phi::F, float) {}\n"
PLUGIN = PLAIN.replace("_KERNEL", "_PLUGIN_KERNEL")


def checkout(root, files):
    return Checkout(WorkTree(write_tree(root, files)))


def found(root, source, header=""):
    """The whole tree's registrations, which the quick search by name must find as well."""
    tree = checkout(root, {FILE: source, HEADER: header})
    names = Checkout(WorkTree(root)).kernel_names()
    assert Checkout(WorkTree(root)).registrations(names) == tree.registrations()
    return tree.registrations()


def test_a_registration_in_a_raw_string_names_no_kernel(tmp_path):
    source = f'auto* text = R"(\n{PLAIN.replace("op", "ghost")})";\n{PLAIN}'
    assert checkout(tmp_path, {FILE: source}).kernel_names() == {"op"}


def summary(registrations):
    return [(r.kernel, " ".join(r.dtypes), *map(str, r.guards)) for r in registrations]


@pytest.mark.parametrize(
    ("call", "form", "backend", "function"),
    [
        ("PD_REGISTER_KERNEL(op, GPU, ANY, phi::F, float) {}", "template", "GPU", "phi::F"),
        ("PD_REGISTER_BUILTIN_KERNEL(op, CPU, ANY, F, float) {}", "template", "CPU", "F"),
        ("PD_CUSTOM_KERNEL_REGISTER(op, acme, ANY, F, float) {}", "template", "acme", "F"),
        (
            "PD_REGISTER_GENERAL_KERNEL(op, CPU, ANY, F<C>, ALL_DTYPE) {}",
            "instantiated",
            "CPU",
            "F<C>",
        ),
        (
            "PD_REGISTER_KERNEL_FOR_ALL_DTYPE(op, XPU, ANY, F< C >) {}",
            "instantiated",
            "XPU",
            "F<C>",
        ),
        (
            "PD_REGISTER_KERNEL_FOR_ALL_BACKEND_DTYPE(op, ANY, F) {}",
            "any_backend",
            "ALL_BACKEND",
            "F",
        ),
        ("PD_REGISTER_STRUCT_KERNEL(op, CPU, ANY, ops::F, float) {}", "struct", "CPU", "ops::F"),
        ("PD_BUILD_PHI_KERNEL(op, acme, ANY, F, float) {}", "c_api", "acme", "F"),
        ("REGISTER_OP_CUDA_KERNEL(op, F<C, float>, F<C, int>);", "fluid", "GPU", "F<C, float>"),
    ],
)
def test_forms(tmp_path, call, form, backend, function):
    (each,) = checkout(tmp_path, {FILE: call}).registrations(["op"])
    assert (each.form, each.backend, each.function, each.problem) == (form, backend, function, None)


def test_a_fluid_kernel_gives_way_to_a_phi_kernel(tmp_path):
    fluid = "REGISTER_OP_NPU_KERNEL(op, F<float>);\nREGISTER_OP_CPU_KERNEL(old, F<float>);\n"
    tree = checkout(tmp_path, {FILE: PLAIN + fluid})
    assert [(r.kernel, r.form) for r in tree.registrations()] == [
        ("op", "template"),
        ("old", "fluid"),
    ]
    assert (tree.kernel_names(), tree.fluid_names()) == ({"op"}, {"old"})


CASES = {
    "comments": (
        "PD_REGISTER_KERNEL(/* a */ op,  // cuda_only (,\n CPU, ANY, F, int /*, bool*/) {}",
        [("op", "int32")],
    ),
    "dead code": (
        f"// {PLAIN}/*\n{PLAIN}*/\n#if 0\n{PLAIN}#endif\n#define IDLE \\\n{PLAIN}MY_{PLAIN}",
        [],
    ),
    "variants": (
        f"#ifdef A\n{PLAIN}#else\n{PLAIN.replace('float', 'int')}#endif\n",
        [("op", "float32", "defined(A)"), ("op", "int32", "!(defined(A))")],
    ),
    "#if among the arguments": (
        "PD_REGISTER_KERNEL(op, CPU, ANY, F,\n#if V > 7\n float16,\n#endif\n float) {}",
        [("op", "float16 float32", "V > 7"), ("op", "float32", "!(V > 7)")],
    ),
    "two ends of one list": (
        "PD_REGISTER_KERNEL(op, CPU, ANY, F,\n#if A\n int) {\n#else\n bool) {\n#endif\n}",
        [("op", "int32", "A"), ("op", "bool", "!(A)")],
    ),
    "a list of dtypes in a macro": (
        "#if A\n#define TYPES int, bool\n#else\n#define TYPES int\n#endif\n"
        "PD_REGISTER_KERNEL(op, CPU, ANY, F, float, TYPES) {}",
        [("op", "float32 int32 bool", "A"), ("op", "float32 int32", "!(A)")],
    ),
    "aliases": (
        "using fp16 = ::phi::dtype::float16;\ntypedef fp16 half;\n"
        "PD_REGISTER_KERNEL(op, CPU, ANY, F, half, phi::dtype::complex<float>) {}",
        [("op", "float16 complex64")],
    ),
    "nested wrappers": (
        "#define ONE(name, ...) PD_REGISTER_KERNEL(name, CPU, ANY, F, int, ##__VA_ARGS__) {}\n"
        "#define TWO(name) ONE(name##_raw, bool, float) \\\n  ONE(name)\nTWO(op);",
        [("op_raw", "int32 bool float32"), ("op", "int32")],
    ),
    "a name used again": (
        "#define W(n) PD_REGISTER_KERNEL(n, CPU, ANY, F, int) {}\nW(a)\n#undef W\nW(none)\n"
        "#define W(n) PD_REGISTER_KERNEL(n, CPU, ANY, F, bool) {}\nW(b)",
        [("a", "int32"), ("b", "bool")],
    ),
    "a wrapper per build": (
        "#if A\n#define W(n) PD_REGISTER_KERNEL(n, CPU, ANY, F, int) {}\n#else\n"
        "#define W(n) PD_REGISTER_KERNEL(n, CPU, ANY, F, bool) {}\n#endif\nW(op)",
        [("op", "bool", "!(A)"), ("op", "int32", "A")],
    ),
    "a list of kernels": (
        "#define W(n) PD_REGISTER_KERNEL(n, CPU, ANY, F, int) {}\n"
        "#define EACH(m) m(a) m(b)\nEACH(W)",
        [("a", "int32"), ("b", "int32")],
    ),
    "wrappers that call each other": (
        "#define A(n) B(n) PD_REGISTER_KERNEL(n, CPU, ANY, F, int) {}\n#define B(n) A(n)\nA(op)",
        [("op", "int32")],
    ),
}


@pytest.mark.parametrize(("source", "expected"), CASES.values(), ids=CASES)
def test_reading(tmp_path, source, expected):
    registrations = found(tmp_path, source)
    assert sorted(summary(registrations)) == sorted(expected)
    assert not any(each.problem for each in registrations)


def test_a_block_is_given_as_each_variant_compiles_it(tmp_path):
    source = PLAIN.replace("{}", "{\n  a();  // one\n#if A\n  b();\n#endif\n}")
    blocks = [each.block_text.split() for each in found(tmp_path, source)]
    assert blocks == [["{", "a();", "b();", "}"], ["{", "a();", "}"]]


def test_a_wrapper_from_a_header(tmp_path):
    header = "#define TYPES int\n#define W(n, t) \\\n"
    header += "  PD_REGISTER_KERNEL(n, CPU, ANY, F, TYPES) { f(t); }"
    (each,) = found(tmp_path, f'#include "{HEADER}"\nW(op, 1)\n', header=header)
    assert (each.dtypes, each.block_text) == (("int32",), "{ f(1); }")
    assert (str(each.location), str(each.block_start)) == (f"{FILE}:2", f"{HEADER}:3")


def test_a_wrapper_that_leaves_the_block_to_its_user(tmp_path):
    (each,) = found(
        tmp_path, "#define W(n) PD_REGISTER_KERNEL(n, CPU, ANY, F, int)\nW(op) { f(); }"
    )
    assert (each.block_text, each.wrapper) == ("{ f(); }", None)


def test_all_dtype_follows_the_checkouts_enum(tmp_path):
    enum = "enum class DataType { UNDEFINED, BOOL, UINT16, /* INT8, */ PSTRING, FLOAT8_E5M2 };"
    tree = checkout(tmp_path, {"paddle/phi/common/data_type.h": enum})
    assert tree.all_dtypes("op") == ("bool", "float8_e5m2")
    assert tree.all_dtypes("strings_op") == ("bool", "pstring", "float8_e5m2")


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (PLAIN[:30], "truncated"),
        (PLAIN[:-3], "truncated"),
        (PLAIN[:-2], "truncated"),
        ("#ifdef A\n" + PLAIN, "truncated"),
        (f"<<<<<<< a\n{PLAIN}=======\n>>>>>>> b\n", "conflict"),
        (PLAIN.replace("float", "Mystery"), "`Mystery` is no known dtype"),
        (PLAIN.replace(", float", ""), "too few arguments"),
        (
            PLAIN.replace("{}", "{\n" + "".join(f"#if A{n}\n#endif\n" for n in range(9)) + "}"),
            "more than 256 variants",
        ),
        (
            "#define W0(n) PD_REGISTER_KERNEL(n, CPU, ANY, F, int) {}\n"
            + "".join(f"#define W{n + 1}(n) W{n}(n) W{n}(n)\n" for n in range(40))
            + "W40(op)",
            "limit",
        ),
    ],
    ids=range(9),
)
def test_damage_is_reported_and_spares_other_files(tmp_path, source, reason):
    other = {FILE.replace("op_", "sound_"): PLAIN.replace("op", "sound")}
    damaged, sound = checkout(tmp_path, {FILE: source, **other}).registrations(["op", "sound"])
    assert reason in damaged.problem.note
    assert sound.problem is None


def test_tests_and_links_are_left_out(tmp_path):
    write_tree(
        tmp_path, {FILE: PLAIN, "paddle/phi/tests/a.cc": PLAIN, "paddle/fluid/a_test.cc": PLAIN}
    )
    (tmp_path / FILE).with_name("a.cu").symlink_to("op_kernel.cc")
    assert [each.location.file for each in checkout(tmp_path, {}).registrations()] == [FILE]


@pytest.mark.parametrize(
    ("path", "root"),
    [("backends/npu/kernels/a.cc", "backends/npu"), ("kernels/a.cc", ""), ("src/ops/a.cpp", "src")],
)
def test_plugin_layouts(tmp_path, path, root):
    tree = checkout(tmp_path, {path: PLUGIN, f"Paddle/{FILE}": PLAIN})
    assert tree.is_plugin
    assert [each.location.file for each in tree.registrations()] == [path]
    assert tree.include_roots(path)[0] == root


@pytest.mark.parametrize("given", ["", "paddle", "paddle/include"])
def test_any_level_of_a_wheel_serves_as_paddle(tmp_path, given):
    wheel = write_tree(tmp_path / "site", {"paddle/include/paddle/phi/a.h": ""})
    plugin = write_tree(tmp_path / "plugin", {"kernels/a.cc": PLUGIN})
    assert Checkout(WorkTree(plugin), WorkTree(wheel / given)).paddle.exists("paddle/phi/a.h")


def test_a_folder_that_is_no_checkout_is_refused(tmp_path):
    with pytest.raises(UserError, match="not a checkout"):
        checkout(tmp_path, {"src/main.cc": "int main() {}"})


def test_the_root_is_found_from_inside(tmp_path):
    write_tree(tmp_path, {FILE: PLAIN})
    assert find_root((tmp_path / FILE).parent) == tmp_path
