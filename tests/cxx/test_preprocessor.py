"""Directives, `#if` conditions and macro expansion."""

import pytest

from autoreg.cxx.conditions import Build
from autoreg.cxx.directives import scan
from autoreg.cxx.limits import LimitError
from autoreg.cxx.macros import Expander, substitute, tokenize
from autoreg.model.places import Guard, Location


def guards_at(text, word):
    return [str(guard) for guard in scan(text).guards_at(text.index(word))]


def expanded(definitions, text):
    macros = {macro.name: macro for macro in scan(definitions).macros}
    source = tokenize(text, lambda row: Location("", row))
    return " ".join(token.text for token in Expander(macros.get).expand(source))


def test_arms_know_their_conditions():
    text = "#ifdef A\none\n#elif B > 1\n#ifndef C\ntwo\n#endif\n#else\nthree\n#endif\nfour"
    assert guards_at(text, "one") == ["defined(A)"]
    assert guards_at(text, "two") == ["!(defined(A))", "B > 1", "!defined(C)"]
    assert guards_at(text, "three") == ["!(defined(A))", "!(B > 1)"]
    assert guards_at(text, "four") == []


def test_an_include_guard_is_no_condition():
    assert guards_at("#ifndef A_H\n#define A_H\ncode\n#endif", "code") == []


@pytest.mark.parametrize(
    ("above", "test", "guard"),
    [
        ("#define A 0", "#if A", "0"),
        ("#define A 0", "#ifdef A", "1"),
        ("#define A", "#ifndef A", "0"),
        ("#define A 1\n#undef A", "#if A", "A"),
        ("#if B\n#define A 1\n#endif", "#if A", "A"),
    ],
)
def test_a_files_own_definitions_settle_its_conditions(above, test, guard):
    assert guards_at(f"{above}\n{test}\ncode\n#endif", "code") == [guard]


def test_a_definition_lasts_until_its_undef():
    text = "\n# define M(a, ...) \\\r\n  a\n#undef M\n"
    (macro,) = scan(text).macros
    assert (macro.parameters, macro.body.strip(), macro.line) == (("a", "..."), "a", 2)
    assert macro.until == text.index("#undef")


@pytest.mark.parametrize("text", ["#if A\n", "#endif\n", "#else\n"])
def test_unbalanced_groups(text):
    assert not scan(text).closed


@pytest.mark.parametrize(
    ("known", "asked", "verdict"),
    [
        ("defined(A) && B", "A", True),
        ("A", "!defined A", False),
        ("A || B", "A", None),
        ("(A || B) && !A", "B", True),
        ("A", "0", False),
    ],
)
def test_conditions(known, asked, verdict):
    assert Build([Guard(known, True)]).allows((Guard(asked, True),)) is verdict


@pytest.mark.parametrize(
    ("definitions", "text", "result"),
    [
        ("#define A B\n#define B 1", "A", "1"),
        ("#define A A + 1", "A", "A + 1"),
        ("#define F(x) x", "F + F(F(1))", "F + 1"),
        ("#define CAT(a, b) a##b\n#define X 1", "CAT(X, 2) CAT(, y)", "X2 y"),
        ("#define C(a, b) a##b\n#define D(a, b) C(a, b)\n#define X 1", "D(X, 2)", "12"),
        ("#define S(x) #x", "S(a b)", '"a b"'),
        ("#define V(f, ...) f(0, ##__VA_ARGS__)", "V(g) V(h, 1, 2)", "g ( 0 ) h ( 0 , 1 , 2 )"),
        ("#define N(rest...) rest", "N(1, 2)", "1 , 2"),
        ("#define G F\n#define F(x) [x]", "G(1)", "[ 1 ]"),
    ],
)
def test_expansion(definitions, text, result):
    assert expanded(definitions, text) == result


def test_expansion_is_bounded():
    definitions = "".join(f"#define M{at + 1} M{at}\n" for at in range(200))
    with pytest.raises(LimitError):
        expanded(definitions, "M200")


def test_substitution_goes_one_level_and_keeps_lines():
    (macro,) = scan('#define M(a, b) a##Kernel("a", #b) \\\n b').macros
    assert substitute(macro, ["Top", "M"]) == ' TopKernel("a", "M")  \n M'


def test_calls_that_never_close_are_left_as_they_are():
    assert expanded("#define F(x) x", "F(" * 20_000) == " ".join(["F", "("] * 20_000)
