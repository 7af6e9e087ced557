"""Past a limit, or in a damaged file, the kernels affected are `unknown` and no others."""

import pytest

from autoreg.cxx import limits
from autoreg.infer.kernels import runs
from autoreg.model.answers import UNKNOWN
from tests.infer.cases import KERNELS, Case, Unknown, in_phi

ALLOC = "c.Alloc<int>(t);"
SOUND = """
namespace phi {
template <typename T, typename C> void SoundKernel(const C& c, DenseTensor* t) { c.Alloc<bool>(t); }
}
PD_REGISTER_KERNEL(sound, CPU, ALL_LAYOUT, phi::SoundKernel, float) {}
"""
DEEP = 20_000


def helper(body, name="Make"):
    return f"void {name}(const CPUContext& c, DenseTensor* t) {{\n{body}\n}}\n"


def chain(link, count):
    """`link` for each number from 1 on; `{b}` is that number and `{a}` the one before."""
    return "".join(link.format(a=at, b=at + 1) for at in range(count))


def call_chain(count, calls=1):
    link = "void F{b}(const CPUContext& c, DenseTensor* t) {{ " + "F{a}(c, t);" * calls + "}}\n"
    return helper(ALLOC, "F0") + chain(link, count) + helper(f"F{count}(c, t);")


DAMAGED = {
    "file_size": (lambda: helper(ALLOC) + "\n" * limits.FILE_BYTES, "larger than the limit"),
    "braces": (lambda: helper("{" * DEEP + ALLOC + "}" * DEEP), "nests deeper"),
    "parentheses": (lambda: helper(f"c.Alloc<int>({'(' * DEEP}t{')' * DEEP});"), "nests"),
    "operators": (lambda: helper(f"c.Alloc<int>({'&*' * DEEP}t);"), "nests"),
    "else_ifs": (lambda: helper("if (a) Use(t); else " * 5_000 + ALLOC), "nests"),
    "angles": (lambda: helper(f"c.Alloc<{'A<' * 3000}int{'>' * 3000}>(t);"), ""),
    "macro_size": (
        lambda: chain("#define M{b} M{a} M{a}\n", 40) + helper("M40;" + ALLOC),
        "expands beyond the limit",
    ),
    "macro_depth": (
        lambda: chain("#define M{b} M{a}\n", 500) + helper("M500;" + ALLOC),
        "expands beyond the limit",
    ),
    "macro_that_defines_the_helper": (
        lambda: chain("#define M{b}(x) M{a}(x x)\n", 40) + "M40(Make)\n",
        "expands beyond the limit",
    ),
    "call_depth": (lambda: call_chain(limits.CALL_DEPTH + 1), "calls nest deeper"),
    "endless_recursion": (lambda: helper("Make(c, t);"), "calls itself"),
    "endless_template": (
        lambda: (
            "template <int N> struct R { using type = typename R<N + 1>::type; };\n"
            + helper("c.Alloc<R<0>::type>(t);")
        ),
        "",
    ),
    "alias_cycle": (lambda: "using A = B; using B = A;\n" + helper("c.Alloc<A>(t);"), ""),
    "base_cycle": (lambda: "struct A : A, A, A {};\n" + helper("c.Alloc<A::type>(t);"), ""),
    "conflict": (
        lambda: helper(f"<<<<<<< HEAD\n{ALLOC}\n=======\n>>>>>>> theirs"),
        "merge-conflict markers",
    ),
    "unclosed_brace": (lambda: helper(ALLOC + "{ {"), "truncated"),
    "unclosed_if": (lambda: "#ifdef A\n" + helper(ALLOC), "truncated"),
    "nested_ifs": (lambda: "#if A\n" * DEEP + helper(ALLOC) + "#endif\n" * DEEP, "nests more than"),
    "unclosed_raw_strings": (lambda: helper(ALLOC + 'R"(' * DEEP), "truncated"),
    "unclosed_comment": (lambda: helper(ALLOC + "/*"), "truncated"),
}


def assert_only_probe_is_unknown(code, reason):
    files = {f"{KERNELS}/make.h": in_phi(code), f"{KERNELS}/cpu/sound_kernel.cc": SOUND}
    case = Case("Make(ctx, out);", files=files, dtypes="float")
    analyzer, probe = case.open()
    answer = analyzer.infer(probe).outputs[0].inferred["float32"]
    assert answer.value == UNKNOWN
    assert reason in answer.evidence[0].note
    assert answer.evidence[0].location.file in (case.path, f"{KERNELS}/make.h")
    (sound,) = analyzer.checkout.registrations(["sound"])
    assert analyzer.infer(sound).outputs[0].inferred["float32"].value == "bool"


@pytest.mark.parametrize(("code", "reason"), DAMAGED.values(), ids=DAMAGED.keys())
def test_a_damaged_helper(code, reason, monkeypatch):
    monkeypatch.setattr(limits, "MACRO_TOKENS", 10_000)
    assert_only_probe_is_unknown(code(), reason)


def test_steps(monkeypatch):
    monkeypatch.setattr(limits, "STEPS", 500)
    body = "if (Mystery()) c.Alloc<int>(t); else c.Alloc<bool>(t);" * 300
    assert_only_probe_is_unknown(helper(body), "limit of 500 steps")


def test_calls_just_inside_the_limit():
    Case("Make(ctx, out);", "int32", call_chain(limits.CALL_DEPTH - 3)).check()


def test_calls_that_double_at_each_level_are_remembered(monkeypatch):
    monkeypatch.setattr(limits, "STEPS", 2000)
    monkeypatch.setattr(runs, "_EXHAUSTIVE_STEPS", 2000)
    Case("Make(ctx, out);", "int32", call_chain(40, calls=2)).check()


def test_an_include_cycle_is_harmless():
    files = {
        f"{KERNELS}/a.h": f'#include "{KERNELS}/b.h"\n#include "a.h"\n' + in_phi(helper(ALLOC)),
        f"{KERNELS}/b.h": f'#include "{KERNELS}/a.h"\n',
    }
    Case("Make(ctx, out);", "int32", files=files).check()


def test_a_macro_that_names_itself_is_harmless():
    Case("ctx.Alloc<int>(out);", "int32", "#define out out\n#define A B\n#define B A").check()


def test_a_damaged_header_may_hide_a_specialisation():
    files = {
        f"{KERNELS}/trait.h": in_phi("template <typename T> struct Trait { using type = int; };"),
        f"{KERNELS}/wide.h": "namespace phi {\ntemplate <> struct Trait<float> { using ty",
    }
    body = "ctx.Alloc<typename Trait<T>::type>(out);"
    Case(body, Unknown("truncated"), files=files, dtypes="float").check()


def test_a_file_cut_anywhere_is_never_answered_wrongly():
    whole = in_phi(helper("c.Alloc<bool>(t);\nif (true) {\n" + ALLOC + "\n}"))
    for length in range(len(whole)):
        case = Case("Make(ctx, out);", files={f"{KERNELS}/make.h": whole[:length]})
        assert case.tables()[0]["float32"].value in (UNKNOWN, "int32")


def test_a_member_that_is_only_a_template_head():
    before = "struct Make { DenseTensor* t; template <typename I>) void Run() {} };"
    Case("Make make{out}; make.Run<int>();", Unknown("Run"), before).check()


def branches(count):
    """Each has a compound condition of its own, and one of three dtypes."""
    types = "int", "bool", "int64_t"
    tests = (f"if (n == {at} && x.numel() > {at})" for at in range(count))
    arms = (f"{test} ctx.Alloc<{types[at % 3]}>(out);" for at, test in enumerate(tests))
    return "ctx.Alloc<T>(out);\n" + "\n".join(arms)


def test_branches_inside_the_limit():
    Case(branches(30), "dynamic").check()


def test_too_many_branches_name_the_limit():
    Case(branches(90), Unknown("limit")).check()
