"""Comments, literals, brackets and masks. All of them keep offsets."""

import pytest

from autoreg.cxx import lexer, limits, masks
from autoreg.cxx.parser import count_errors


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("a // b\nc", "a c"),
        ("a /* b\n */ c", "a c"),
        ("a // b \\\n still\nc", "a \\ c"),
        ("a // \x95\\\nc", "a c"),  # a GBK character that ends in a backslash
        ('"// a" b', '"// a" b'),
        ('"\\"" // a', '"\\""'),
        ("'\"' // a", "'\"'"),
        ('R"x(" // a )x" // b', 'R"x(" // a )x"'),
        ("1'000'000 // it's", "1'000'000"),
        ("a /* never closed", "a"),
        ("// a\n// b\nc\n// d", "c"),
    ],
)
def test_comments(text, left):
    assert " ".join(lexer.blank_comments(text).split()) == left


def test_literals_lose_their_punctuation():
    assert lexer.blank_literals("f(\"a(,\", '}')") == "f(\"a__\", '_')"


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ('f(R"(a)b)");', 'f("a_b"   );'),
        ('u8R"x(a)x" b', '"a"        b'),
        ('R"z(\n#if 0 }\n)z";', '"_" \n       \n   ;'),
        ('PRIxPTR"(" a ")"', 'PRIxPTR"_" a "_"'),
        ('// R"(\na', "      \na"),
    ],
)
def test_raw_strings_become_plain_ones(text, masked):
    assert lexer.blank_literals(text) == masked


def test_decoding_keeps_byte_offsets():
    data = "\ufeff// 中文\nx".encode()
    assert lexer.decode(data).index("x") == data.index(b"x")
    assert lexer.decode(data).startswith("   //")


def test_closing():
    assert lexer.closing("(a(b)c)d", 0) == 6
    assert lexer.closing("{a{b}", 0) is None
    assert lexer.closing("(" * limits.NESTING + ")" * limits.NESTING, 0) == 2 * limits.NESTING - 1
    assert lexer.closing("(" * (limits.NESTING + 2) + ")" * (limits.NESTING + 2), 0) is None


def test_arguments():
    text = 'M(a, f(b, c), "d,)") e'
    spans, close = lexer.split_arguments(text, 1)
    assert [text[start:end].strip() for start, end in spans] == ["a", "f(b, c)", '"d,)"']
    assert text[close:] == ") e"
    assert lexer.split_arguments("M(a, (b)", 1) is None


def test_tokens():
    assert (
        " ".join(lexer.tokens("a->b<c<d>>(1.5e-3f)##::e"))
        == "a -> b < c < d >> ( 1.5e-3f ) ## :: e"
    )


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("typename A<T, 2>::B b;", "A______::B b;"),
        ("a < b && c > d", "a < b && c > d"),
        ("a<b && c>d", "a<b && c>d"),
        ("out << a >> b", "out << a >> b"),
    ],
)
def test_template_arguments_are_told_from_comparisons(text, masked):
    assert masks.templates(text).strip() == masked


def test_launches_and_attributes():
    assert masks.launches("K<T><<<g, b>>>(x)").split() == ["K<T>", "(x)"]
    text = "[[nodiscard]] __attribute__((cold)) int f(int a UNUSED)"
    assert masks.attributes(text, frozenset(["UNUSED"])).split() == ["int", "f(int", "a", ")"]


def test_parse_errors_are_counted():
    assert count_errors(b"void f() { g<int><<<1, 2>>>(); }") == 0
    assert count_errors(b"void f() { g(; }") > 0
