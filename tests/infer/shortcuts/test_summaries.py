"""Two calls that look alike may differ by what is known where each is made."""

import pytest

from tests.infer.cases import Case, cases

PARAMETERS = "const DenseTensor& x, bool a, bool b, int n, int k, DenseTensor* out"
SIZES = "int rows = x.dims()[0]; int cols = Count(x); bool big = Count(x) > 9; bool odd = Count(x);"


def twice(parameters, test, first, second):
    """`first` calls `Maybe` where `test` can't hold, and `second` where it can."""
    helper = f"""
        int Count(const DenseTensor& of);
        void Maybe(const CPUContext& c, DenseTensor* t, {parameters}) {{
          if ({test}) {{ c.Alloc<int>(t); }}
        }}"""
    calls = (first + second).replace("Maybe(", "Maybe(ctx, out, ")
    return Case(f"{SIZES} ctx.Alloc<T>(out); {calls}", "dynamic", helper, PARAMETERS)


LOOK_ALIKES = {
    "one attribute twice": ("bool p, bool q", "p && !q", "Maybe(a, a);", "Maybe(a, b);"),
    "one unknown twice": ("bool p, bool q", "p && !q", "Maybe(big, big);", "Maybe(big, odd);"),
    "one test twice": ("bool p, bool q", "p && !q", "Maybe(!a, !a);", "Maybe(!a, !b);"),
    "a test and its opposite": ("bool p, bool q", "p && q", "Maybe(a, !a);", "Maybe(a, !b);"),
    "a tested attribute": ("int p", "p != 3", "if (n == 3) Maybe(n);", "Maybe(k);"),
    "a tested unknown": ("int p", "p != 3", "if (cols == 3) Maybe(cols);", "Maybe(cols);"),
    "a tested size": ("int p", "p != 3", "if (rows == 3) Maybe(rows);", "Maybe(rows);"),
    "a compared unknown": ("int p", "p < 3", "if (cols >= 3) Maybe(cols);", "Maybe(cols);"),
    "a repeated test": (
        "int cols",
        "cols % 2",
        "if (cols % 2) {} else Maybe(cols);",
        "Maybe(cols);",
    ),
    "one of a few": ("int p", "p != 1 && p != 2", "if (n == 1 || n == 2) Maybe(n);", "Maybe(k);"),
    "a repeated test of an input": (
        "const DenseTensor& x",
        "x.dims()[0] > 2",
        "if (x.dims()[0] > 2) {} else Maybe(x);",
        "Maybe(x);",
    ),
    "another unknown under the same test": (
        "int p",
        "p != 3",
        "if (cols == 3) { Maybe(cols);",
        "Maybe(rows); }",
    ),
    "a known flag": ("bool p", "p", "if (!big) Maybe(big);", "Maybe(big);"),
    "a tested pair": (
        "bool p, bool q",
        "p && q",
        "if (!(big && odd)) Maybe(big, odd);",
        "Maybe(big, odd);",
    ),
}


@pytest.mark.parametrize("parts", LOOK_ALIKES.values(), ids=LOOK_ALIKES)
def test_look_alikes(parts):
    twice(*parts).check()


def set_twice(parameter, change, argument, kind="bool", start="false"):
    """`Set` changes a variable through its parameter, and no tensor."""
    helper = f"""
        void Set(const CPUContext& c, DenseTensor* t, {parameter}) {{
          if (t->numel() < 0) {{ c.Alloc<float>(t); }}
          {change};
        }}"""
    body = "".join(f"{kind} {v} = {start}; Set(ctx, out, {argument.format(v)});" for v in "uv")
    use = "if (v) ctx.Alloc<int>(out);" if kind == "bool" else "ctx.Alloc(out, v);"
    return Case(f"ctx.Alloc<float>(out); {body} {use}", "int32", helper, PARAMETERS)


@cases(
    by_reference=set_twice("bool& f", "f = true", "{}"),
    by_pointer=set_twice("bool* f", "*f = true", "&{}"),
    dtype_by_reference=set_twice(
        "DataType& d", "d = DataType::INT32", "{}", "DataType", "DataType::BOOL"
    ),
    dtype_by_pointer=set_twice(
        "DataType* d", "*d = DataType::INT32", "&{}", "DataType", "DataType::BOOL"
    ),
    was_an_attribute=set_twice("bool& f", "f = true", "{}", start="a"),
    was_unknown=set_twice("bool& f", "f = true", "{}", start="x.numel() % 2"),
)
def test_a_call_that_sets_a_variable_is_made_each_time(case):
    case.check()
