"""Random text: offsets are kept, and nothing fails in any way but a LimitError."""

from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from autoreg.cxx import lexer, masks
from autoreg.cxx.directives import scan
from autoreg.cxx.files import SourceFile
from autoreg.cxx.limits import LimitError
from autoreg.cxx.macros import Expander, substitute, tokenize
from autoreg.model.places import Location

PIECES = [
    *"(){}[]<>,;:*&=#\"'\\ \n\0\xff",
    *("//", "/*", "*/", 'R"(', ')"', "\r\n", "\\\n", "::", "##", "...", "<<<", ">>>", "[[", "]]"),
    *("A", "B", "x", "1", "F(", "__VA_ARGS__", "__attribute__", "decltype", "operator"),
    *("namespace ", "struct ", "template ", "typename ", "using ", "typedef ", "enum ", "void "),
    *("\n#if ", "\n#ifdef ", "\n#elif ", "\n#else", "\n#endif", "\n#undef ", "\n#include "),
    *("\n#define A ", "\n#define B(x) ", "\n#define F(x, ...) "),
]
texts = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)
seeded = settings(max_examples=200, derandomize=True, deadline=None, database=None)


def line_ends(text):
    return [at for at, character in enumerate(text) if character == "\n"]


@seeded
@given(texts)
def test_blanking_keeps_offsets_and_lines(text):
    for blank in (lexer.blank_comments, lexer.blank_literals, lexer.blank_splices, masks.launches):
        result = blank(text)
        assert (len(result), line_ends(result)) == (len(text), line_ends(text))


@seeded
@given(texts)
def test_masks_keep_offsets_and_only_hide(text):
    for result in (masks.templates(text), masks.attributes(text, masks.ATTRIBUTE_WORDS)):
        assert all(new in (old, " ", "_") for old, new in zip(text, result, strict=True))


@seeded
@given(texts)
def test_an_outline_lies_inside_its_file(text):
    file = SourceFile("a.h", text.encode("latin-1"))
    assert len(file.structure) == len(text)
    assert all(0 <= each.start <= each.end <= len(text) for each in file.declarations)


@seeded
@given(texts)
def test_expansion_ends(text):
    text = lexer.blank_literals(text)
    macros = {macro.name: macro for macro in scan(text).macros}
    for macro in macros.values():
        assert substitute(macro, ["a", "b"]).count("\n") <= macro.body.count("\n")
    with suppress(LimitError):
        found = Expander(macros.get).expand(tokenize(text, lambda row: Location("", row)))
        assert all(token.text for token in found)
