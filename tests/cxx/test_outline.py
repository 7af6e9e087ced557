"""Cutting a file into declarations."""

import pytest

from autoreg.cxx.files import SourceFile


def outline(text):
    file = SourceFile("a.h", text.encode())
    found = [
        (each.kind.name, "::".join([*each.namespace, each.name])) for each in file.declarations
    ]
    assert file.problem is None
    return found


@pytest.mark.parametrize(
    ("text", "kind", "name"),
    [
        ("template <class T, int N = (1 > 2)> A<T> f(int a = g()) {}", "FUNCTION", "f"),
        ("namespace a::b { namespace { void f(); } }", "FUNCTION", "a::b::f"),
        ('extern "C" { void f(); }', "FUNCTION", "f"),
        ("template <class T> void A<T>::operator()(int) const {}", "FUNCTION", "A::operator()"),
        ("A::A(int a) : a_{a}, b_(a) {}", "FUNCTION", "A::A"),
        ("template <> struct API A<int> final : B<int> { int a; };", "CLASS", "A"),
        ("template <class T> using A = B<T>;", "ALIAS", "A"),
        ("typedef B<int> A;", "ALIAS", "A"),
        ("constexpr int kA = f(1);", "VARIABLE", "kA"),
        ("enum class A : int { kB, kC };", "ENUM", "A"),
        ("enum class TEST_API A { kB, kC };", "ENUM", "A"),
        ("template <class T> struct A<T, If<N < M>> {};", "CLASS", "A"),
        ("void (*handler)(int) = nullptr;", "VARIABLE", "handler"),
        ("typedef void (*Handler)(int);", "ALIAS", "Handler"),
        ("unsigned bits : 3;", "VARIABLE", "bits"),
        ("explicit operator  bool () const {}", "FUNCTION", "operator bool"),
        ("S& operator << (S& s, const A<T>& a) {}", "FUNCTION", "operator<<"),
        ("template <class T> friend void f(A<T>) {}", "FUNCTION", "friend f"),
        ("using a::b;", "IMPORT", "b"),
        ("REGISTER(a, b) { c(); }", "MACRO_CALL", "REGISTER"),
        ("#if A\nvoid f(int) {\n#else\nvoid f() {\n#endif\n}", "FUNCTION", "f"),
        ('// void g() {\nvoid f() { h("}"); }', "FUNCTION", "f"),
    ],
)
def test_declaration(text, kind, name):
    assert outline(text) == [(kind, name)]


def test_each_of_several_variables_is_declared():
    assert outline("A<B, C> a{1, 2}, *b = f(3, 4), c[2];") == [("VARIABLE", name) for name in "abc"]


def test_a_typedef_names_the_type_that_it_defines():
    assert ("CLASS", "Plan") in outline("typedef struct { int a; } Plan;")
    found = outline("typedef enum { kA, kB } Mode;")
    assert found[:3] == [("ENUM", "Mode"), ("ENUMERATOR", "kA"), ("ENUMERATOR", "kB")]


def test_instantiations_and_device_kernels_are_left_out():
    assert outline("template struct A<int>;\n__global__ void f(int* a) {}") == []


@pytest.mark.parametrize("text", ["void f() {", "namespace a {", "void f(", "int a = 1", "}"])
def test_a_file_that_does_not_balance_has_a_problem(text):
    file = SourceFile("a.h", text.encode())
    assert file.declarations == []
    assert file.problem.location.file == "a.h"


@pytest.mark.parametrize(
    ("start", "piece", "end"),
    [
        ("using ", "a", "(){}"),
        ("struct ", "A(x) ", "= {};"),
        ("int ", "a[", ";"),
        ("namespace ", "\n#undef A", "\nb = c;"),
        ("", "#define A\n#undef A\n", ""),
        ("", "#if A\nint a;\n#endif\n", ""),
    ],
)
def test_long_repetitions_that_invite_backtracking(start, piece, end):
    file = SourceFile("a.h", f"{start}{piece * 5000}{end}\nvoid last();".encode())
    assert file.declarations[-1].name == "last"
