"""What a declaration says before its body."""

import pytest

from autoreg.cxx import spelling
from autoreg.cxx.buffer import Buffer
from autoreg.cxx.files import SourceFile
from autoreg.cxx.heads import read_head
from autoreg.cxx.outline import Kind


def heads(text):
    found = {}
    for each in SourceFile("a.h", text.encode()).declarations:
        end = each.end if each.body < 0 or each.kind is Kind.VARIABLE else each.body
        found[each.name] = read_head(each, Buffer(text[each.start : end], each.place))
    return found


@pytest.mark.parametrize(
    ("text", "name", "result", "count"),
    [
        ("explicit operator bool() const {}", "operator bool", "bool", 0),
        ("operator const std::vector<T>&() {}", "operator const std::vector&", "vector", 0),
        ("A& operator = (const A& other) {}", "operator=", "A", 1),
        ("bool operator<(const A<T>& other) const {}", "operator<", "bool", 1),
        ("T& operator[](int at) {}", "operator[]", "T", 1),
        ("B* operator->() const {}", "operator->", "B", 0),
        ("S& operator<<(S& s, const A<T>& a) {}", "operator<<", "S", 2),
        ("template <class T> bool A<T>::operator==(A b) {}", "A::operator==", "bool", 1),
        ("friend int f(A a) {}", "friend f", "int", 1),
        ("virtual auto f() const& -> long int = 0;", "f", "long", 0),
    ],
)
def test_functions(text, name, result, count):
    head = heads(text)[name]
    assert (head.type.word, len(head.parameters)) == (result, count)


def test_what_a_method_says_of_itself():
    found = heads("virtual ~A() {}\nconstexpr int f() const&& {}\nvoid g(int) = delete;")
    said = {name: (h.virtual, h.const, h.reference, h.deleted) for name, h in found.items()}
    assert said == {
        "~A": (True, False, 0, False),
        "f": (False, True, 2, False),
        "g": (False, False, 0, True),
    }
    assert not found["f"].type.const


def test_each_variable_has_its_own_type_and_value():
    found = heads("static A<B, C> *a, b = 2, c{3};")
    assert [each.type.pointers for each in found.values()] == [1, 0, 0]
    assert found["a"].value is None
    assert (found["b"].value.value, found["c"].value.items[0].value) == (2, 3)
    assert all(each.static and each.type.word == "A" for each in found.values())


def test_a_variable_template_is_specialised():
    head = heads("template <class T> constexpr bool kIs<A<T>, 2> = true;")["kIs"]
    assert [each.text for each in head.pattern] == ["A<T>", "2"]
    assert (head.type.word, head.value.value) == ("bool", True)


@pytest.mark.parametrize("test", ["sizeof(T) < 8", "sizeof(T)<8", "N <= M", "N >= M", "N < 8"])
def test_a_comparison_in_a_pattern_opens_no_bracket(test):
    head = heads(f"template <class T> struct A<T, If<{test}>> : B {{}};")["A"]
    assert [each.word for each in (*head.pattern, *head.bases)] == ["T", "If", "B"]


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("long unsigned int", "unsigned long"),
        ("signed int", "int"),
        ("long long int", "long long"),
        ("char signed", "signed char"),
    ],
)
def test_builtin_types_have_one_spelling(text, word):
    assert spelling.type_name(text).word == word
