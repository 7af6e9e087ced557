from tests.plan.support import FILE, assert_rewrites, patched

PLAIN = """
#define REGISTER(name, func) \\
  PD_REGISTER_KERNEL(name, CPU, ALL_LAYOUT, phi::func##Kernel, float) {}
"""
FIXED = """
#define REGISTER(name, func)                                            \\
  PD_REGISTER_KERNEL(name, CPU, ALL_LAYOUT, phi::func##Kernel, float) { \\
    kernel->OutputAt(0).SetDataType(phi::DataType::BOOL);               \\
  }
"""
USES = "\nREGISTER(a, A)\nREGISTER(b, B)\n"
C_USE = "REGISTER(c, C);\n"
C_HEAD = "PD_REGISTER_KERNEL(c, CPU, ALL_LAYOUT, phi::CKernel, float) "
C_INT32 = C_HEAD + "{\n  kernel->OutputAt(0).SetDataType(phi::DataType::INT32);\n}\n"


def test_a_shared_block_is_edited_once_and_the_others_are_named(tmp_path):
    tables = {"a": ["bool"], "b": ["bool"]}
    entry = assert_rewrites(tmp_path, PLAIN + USES, FIXED + USES, tables, ["a"])
    assert entry.notes == (f"`REGISTER` in {FILE} is shared, so the edit also corrects `b`",)


def test_the_odd_user_that_is_asked_for_gets_its_own_registration(tmp_path):
    tables = {"a": ["bool"], "b": ["bool"], "c": ["int32"]}
    entry = assert_rewrites(tmp_path, PLAIN + USES + C_USE, PLAIN + USES + C_INT32, tables, ["c"])
    assert entry.notes[-1].endswith(f"unfixed: `a` ({FILE}:4) and `b` ({FILE}:5)")


def test_all_users_get_what_they_need(tmp_path):
    tables = {"a": ["bool"], "b": ["bool"], "c": ["int32"]}
    assert_rewrites(tmp_path, PLAIN + USES + C_USE, FIXED + USES + C_INT32, tables)


def test_a_user_that_is_unknown_or_has_no_such_output_keeps_its_block(tmp_path):
    for outputs in (["unknown"], ["T"], []):
        tables = {"a": ["bool"], "b": ["bool"], "c": outputs}
        after = FIXED + USES + C_HEAD + "{}\n"
        assert_rewrites(tmp_path, PLAIN + USES + C_USE, after, tables, ["a"])


def test_each_registration_of_a_wrapper_that_is_written_out_is_indented(tmp_path):
    wrapper = (
        "#define BOTH(name, func)                                             \\\n"
        "  PD_REGISTER_KERNEL(name, CPU, ALL_LAYOUT, phi::func##Kernel, float) {} \\\n"
        "  \\\n"
        "  PD_REGISTER_KERNEL(name##_raw, CPU, ALL_LAYOUT, phi::Raw, float) {}\n\nBOTH(a, A)\n"
    )
    tables = {"a": ["T"], "a_raw": ["T"], "c": ["int32"], "c_raw": ["T"]}
    second = "\nPD_REGISTER_KERNEL(c_raw, CPU, ALL_LAYOUT, phi::Raw, float) {}\n"
    assert_rewrites(tmp_path, wrapper + "BOTH(c, C)\n", wrapper + C_INT32 + second, tables, ["c"])


def test_on_a_tie_the_wrapper_stays_as_it_is(tmp_path):
    before, after = (PLAIN + "\nREGISTER(a, A)\n" + c for c in (C_USE, C_INT32))
    assert_rewrites(tmp_path, before, after, {"a": ["T"], "c": ["int32"]})


def test_a_nested_wrapper_is_written_out_as_far_as_needed(tmp_path):
    outer = (
        "#define BOTH(name, func) \\\n  REGISTER(name##_raw, Raw) \\\n  REGISTER(name, func)\n\n"
    )
    before, after = (
        PLAIN + outer + "BOTH(c, C)\n",
        PLAIN + outer + "REGISTER(c_raw, Raw)\n" + C_INT32,
    )
    assert_rewrites(tmp_path, before, after, {"c_raw": ["T"], "c": ["int32"]})


def test_a_wrapper_in_a_header_minds_its_users_in_other_files(tmp_path):
    header, other = "paddle/phi/kernels/register.h", "paddle/phi/kernels/cpu/c_kernel.cc"
    include = f'#include "{header}"\n'
    files = {header: PLAIN, FILE: include + USES, other: include + C_USE}

    patched(tmp_path, files, {"a": ["bool"], "b": ["bool"], "c": ["T"]}, ["a"])

    assert (tmp_path / header).read_text() == FIXED.lstrip()
    assert (tmp_path / other).read_text() == include + C_HEAD + "{}\n"
