"""Kernels composed of idioms, whose dtype is known by construction."""

from dataclasses import dataclass

from hypothesis import given, settings
from hypothesis import strategies as st

from autoreg.model.answers import DYNAMIC
from tests.infer.cases import Case

TYPES = {"int": "int32", "int64_t": "int64", "bool": "bool", "T": None}

# Each runs CODE exactly once. `@` makes its names unique. Above the kernel, then in it.
CARRIERS = [
    ("", "{ CODE }"),
    ("", "do { CODE } while (0);"),
    ("", "[&] { CODE }();"),
    ("", "auto f@ = [&](DenseTensor* out) { CODE }; f@(out);"),
    ("", "auto* p@ = out; { DenseTensor* const out = p@; CODE }"),
    ("", "auto& r@ = *out; { auto out = &r@; CODE }"),
    ("", "DenseTensor t@ = *out; { auto* out = &t@; CODE } *out = t@;"),
    ("", "for (auto* o@ : {out}) { auto* out = o@; CODE }"),
    ("", "switch (2) { case 1: return; case 2: case 3: { CODE } break; default: return; }"),
    ("", "if (std::is_same<Context, CPUContext>::value) { CODE }"),
    ("", "if (n > @) { CODE } else PADDLE_THROW(1);"),
    ("", "try { CODE } catch (...) { throw; }"),
    ("", "{ DenseTensor t; auto* out = &t; ctx.template Alloc<char>(out); } CODE"),
    ("", '/* return; } */ CODE Use(out->numel(), x.dims(), "ctx.Alloc<char>(out);");'),
    ("#define RUN@(...) { __VA_ARGS__ }", "RUN@(CODE)"),
    (
        "template <typename T, typename Context>\n"
        "void F@(const Context& ctx, ARGUMENTS, DenseTensor* out) { CODE }",
        "F@<T>(ctx, x, flag, n, out);",
    ),
    (
        "template <typename T, typename Context> DenseTensor\n"
        "G@(const Context& ctx, ARGUMENTS, DenseTensor t) { auto* out = &t; CODE return t; }",
        "*out = G@<T, Context>(ctx, x, flag, n, *out);",
    ),
    (
        "template <typename T, typename Context> struct S@ {\n"
        "  S@(const Context& c, DenseTensor* t) : ctx(c), out(t) {}\n"
        "  void operator()(ARGUMENTS) { CODE }\n"
        "  const Context& ctx; DenseTensor* out;\n};",
        "S@<T, Context> s@(ctx, out); s@(x, flag, n);",
    ),
]
WRITES = [
    "ctx.template Alloc<TYPE>(out);",
    "out->mutable_data<TYPE>(ctx.GetPlace());",
    "ctx.Alloc(out, CppTypeToDataType<TYPE>::Type());",
    "{ using U = std::conditional_t<true, TYPE, char>; ctx.template HostAlloc<U>(out); }",
    "{ DenseTensor t; ctx.template Alloc<TYPE>(&t); out->ShareDataWith(t); }",
    "{ DenseTensor t; ctx.template Alloc<TYPE>(&t); Copy(ctx, t, place, false, out); }",
]
TESTS = {
    "flag": lambda flag, dtype: flag,
    "!flag": lambda flag, dtype: not flag,
    "std::is_same<T, float>::value": lambda flag, dtype: dtype == "float32",
    "flag && sizeof(T) == 8": lambda flag, dtype: flag and dtype == "float64",
}


@dataclass(frozen=True)
class Write:
    code: str
    type: str

    def render(self, above):
        return self.code.replace("TYPE", self.type)

    def run(self, held, flag, dtype):
        return TYPES[self.type] or dtype


@dataclass(frozen=True)
class Carry:
    carrier: tuple
    inner: object

    def render(self, above):
        code = self.inner.render(above)
        number = str(len(above))
        before, use = (each.replace("@", number).replace("CODE", code) for each in self.carrier)
        above.append(before.replace("ARGUMENTS", "const DenseTensor& x, bool flag, int n"))
        return f"{{ {use} }}"

    def run(self, held, flag, dtype):
        return self.inner.run(held, flag, dtype)


@dataclass(frozen=True)
class Then:
    """`first`, and then `second` if `test` holds."""

    first: object
    test: str
    second: object

    def render(self, above):
        return f"{self.first.render(above)} if ({self.test}) {{ {self.second.render(above)} }}"

    def run(self, held, flag, dtype):
        held = self.first.run(held, flag, dtype)
        holds = self.test == "true" or TESTS[self.test](flag, dtype)
        return self.second.run(held, flag, dtype) if holds else held


def carried(inner):
    def wrap(program, carriers):
        for carrier in carriers:
            program = Carry(carrier, program)
        return program

    return st.builds(wrap, inner, st.lists(st.sampled_from(CARRIERS), max_size=3))


programs = st.recursive(
    carried(st.builds(Write, st.sampled_from(WRITES), st.sampled_from(list(TYPES)))),
    lambda inner: carried(st.builds(Then, inner, st.sampled_from(["true", *TESTS]), inner)),
    max_leaves=4,
)


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(programs)
def test_the_answer_is_what_the_program_does(program):
    above = []
    case = Case(program.render(above), before="\n".join(above))
    for dtype, answer in (*case.tables()[0].items(), *case.tables(shortcuts=False)[0].items()):
        results = {program.run(None, flag, dtype) for flag in (True, False)}
        truth = results.pop() if len(results) == 1 else DYNAMIC
        assert answer.value == truth, case.text
