"""What goes with a line that is removed or corrected, and what stays."""

import pytest

from tests.plan.support import FILE, assert_rewrites, guard, patched, registration, setter

NEEDLESS, RIGHT = setter(0, "INT32"), setter(1, "INT64")
INPUT = "kernel->InputAt(1).SetBackend(b);"
BRACED = guard("FLOAT64")
BARE = BRACED.removesuffix(" {")
OTHER = guard("FLOAT32")

CASES = {
    "a guard without braces": ([BARE, f"  {NEEDLESS}", RIGHT], [RIGHT]),
    "on one row": ([RIGHT, f"{BARE} {NEEDLESS}"], [RIGHT]),
    "two such guards": (["if (sizeof(int) > 1)", f"  {BARE}", f"    {NEEDLESS}", RIGHT], [RIGHT]),
    "inside braces": ([BRACED, f"  {BARE} {NEEDLESS}", "}", RIGHT], [RIGHT]),
    "a loop": (["for (int i = 0; i < 1; ++i)", f"  {NEEDLESS}", RIGHT], [RIGHT]),
    "an else without braces": (
        [RIGHT, BARE, f"  {INPUT}", "else", f"  {NEEDLESS}"],
        [RIGHT, BARE, f"  {INPUT}"],
    ),
    "an else with braces": (
        [RIGHT, BRACED, f"  {INPUT}", "} else {", f"  {NEEDLESS}", "}"],
        [RIGHT, BRACED, f"  {INPUT}", "}"],
    ),
    "the last of a chain": (
        [RIGHT, BRACED, f"  {INPUT}", "} else " + OTHER, f"  {NEEDLESS}", "}"],
        [RIGHT, BRACED, f"  {INPUT}", "}"],
    ),
    "the arm before an else": (
        [RIGHT, BRACED, f"  {NEEDLESS}", "} else {", f"  {INPUT}", "}"],
        [RIGHT, BRACED.replace("==", "!="), f"  {INPUT}", "}"],
    ),
    "the first of a chain": (
        [RIGHT, BRACED, f"  {NEEDLESS}", "} else " + OTHER, f"  {INPUT}", "}"],
        [RIGHT, BRACED, "} else " + OTHER, f"  {INPUT}", "}"],
    ),
    "both arms": ([RIGHT, BRACED, f"  {NEEDLESS}", "} else {", f"  {NEEDLESS}", "}"], [RIGHT]),
    "a comment behind": ([f"{NEEDLESS}  // count", RIGHT], [RIGHT]),
    "and its second row": (
        [f"{NEEDLESS}  // a", " " * len(NEEDLESS) + "  // count", "// index", RIGHT],
        ["// index", RIGHT],
    ),
    "comments above": (["// The count,", "// always.", NEEDLESS, RIGHT], [RIGHT]),
    "a block comment above": ([RIGHT, "/* The count,", "   always. */", NEEDLESS], [RIGHT]),
    "the comments of its guard": (
        ["// Doubles.", BRACED + "  // only", "  // count", f"  {NEEDLESS}", "}", RIGHT],
        [RIGHT],
    ),
    "not the comment of the row above": (
        [f"{RIGHT}  // an", " " * len(RIGHT) + "  // index", NEEDLESS],
        [f"{RIGHT}  // an", " " * len(RIGHT) + "  // index"],
    ),
    "not one that heads its neighbour too": (
        ["// Indexes.", setter(0, "INT64"), RIGHT],
        ["// Indexes.", RIGHT],
    ),
    "not an order to the formatter": (
        ["// clang-format off", NEEDLESS, RIGHT, "// clang-format on"],
        ["// clang-format off", RIGHT, "// clang-format on"],
    ),
    "a comment before an argument stays": (
        [setter(1, "/* why */ phi::DataType::INT32")],
        [setter(1, "/* why */ phi::DataType::INT64")],
    ),
    "one behind it": (
        [setter(1, "phi::DataType::INT32 /* why */")],
        [setter(1, "phi::DataType::INT64 /* why */")],
    ),
    "one inside it": (
        [setter(1, "phi::DataType::/* why */ INT32")],
        [setter(1, "/* why */ phi::DataType::INT64")],
    ),
}


@pytest.mark.parametrize(("before", "after"), CASES.values(), ids=CASES)
def test_what_goes_with_a_line(tmp_path, before, after):
    assert_rewrites(tmp_path, registration(*before), registration(*after), {"op": ["T", "int64"]})


def test_a_block_left_with_nothing_is_closed_up(tmp_path):
    before = registration("// The count.", BARE, f"  {NEEDLESS}  // always")
    assert_rewrites(tmp_path, before, registration(), {"op": ["T"]})


def test_inside_a_macro(tmp_path):
    block = registration("/* count */", f"{BARE} {NEEDLESS} /* so */", RIGHT)
    body = block.rstrip().replace("\n", " \\\n")
    patched(tmp_path, {FILE: f"#define R(op) \\\n{body}\nR(op)\n"}, {"op": ["T", "int64"]})
    words = (tmp_path / FILE).read_text().replace("\\", "").split()
    assert words == f"#define R(op) {registration(RIGHT)} R(op)".split()
