"""Every byte outside an edit stays."""

import pytest

from tests.helpers import write_tree
from tests.plan.blocks.test_wrappers import FIXED, PLAIN, USES
from tests.plan.support import FILE, assert_rewrites, patched, registration, setter

BOOL = {"op": ["bool"]}
BEFORE, AFTER = registration().encode(), registration(setter(0, "BOOL")).encode()


def crlf(data):
    return data.replace(b"\n", b"\r\n")


FORMS = {
    "CRLF": crlf,
    "CRLF among LF": lambda data: b"int a;\nint b;\nint c;\nint d;\n" + crlf(data) + b"int e;\n",
    "LF among CRLF": lambda data: crlf(b"int a;\n" * 9) + data + b"int b;\r\n",
    "BOM": lambda data: b"\xef\xbb\xbf" + data,
    "UTF-8": lambda data: "// 输出的类型\n".encode() + data,
    "GBK": lambda data: "// 输出的类型，淺\n".encode("gbk") + data,
    "no final newline": lambda data: data.rstrip(),
    "CRLF and no final newline": lambda data: crlf(b"int a;\n" + data.rstrip()),
    "untidy neighbours": lambda data: b"int  a ;  \n\n\n\n" + data + b"\n\n\n   int  b ;\n",
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_a_block(tmp_path, form):
    assert_rewrites(tmp_path, form(BEFORE), form(AFTER), BOOL)


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_a_wrapper(tmp_path, form):
    before, after = (form((macro.lstrip() + USES).encode()) for macro in (PLAIN, FIXED))
    assert_rewrites(tmp_path, before, after, {"a": ["bool"], "b": ["bool"]})


def test_an_include_goes_below_the_bom(tmp_path):
    source = b"\xef\xbb\xbf" + crlf(registration(dtypes="float, double").encode())
    patched(tmp_path, {FILE: source}, {"op": [{"float32": "complex64", "float64": "complex128"}]})
    expected = b'\xef\xbb\xbf#include "paddle/phi/common/type_traits.h"\r\n\r\nPD_'
    assert (tmp_path / FILE).read_bytes().startswith(expected)


def test_an_untidy_head_and_untidy_lines_are_not_formatted(tmp_path):
    start = "PD_REGISTER_KERNEL(op,CPU,\n ANY, F, float) {\n  kernel->InputAt( 0 ).SetBackend(b);\n"
    assert_rewrites(tmp_path, start + "}\n", f"{start}  {setter(0, 'BOOL')}\n}}\n", BOOL)


@pytest.mark.parametrize(
    ("style", "indent"),
    [
        ("BasedOnStyle: Google\nIndentWidth: 4\n", 4),
        ("BasedOnStyle: Google\nIndentWidth: 3\nAnOptionOfLaterVersions: true\n", 3),
        ("{ not a style", 2),
    ],
)
def test_the_checkouts_style_is_used(tmp_path, style, indent):
    write_tree(tmp_path, {".clang-format": style})
    assert_rewrites(tmp_path, BEFORE, AFTER.replace(b"\n  ", b"\n" + b" " * indent), BOOL)


def test_a_file_with_two_names_is_edited_once(tmp_path):
    write_tree(tmp_path, {FILE: BEFORE})
    (tmp_path / FILE).with_name("link.cu").symlink_to("op_kernel.cc")
    assert [change.file for change in patched(tmp_path, {}, BOOL).changes] == [FILE]


def test_a_file_with_conflict_markers_is_never_edited(tmp_path):
    source = b"<<<<<<< ours\nint a;\n=======\nint b;\n>>>>>>> theirs\n" + BEFORE
    entry = assert_rewrites(tmp_path, source, source, BOOL)
    assert entry.status == "blocked"
    assert "merge-conflict markers" in entry.todo[0]
