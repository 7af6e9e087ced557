import random
import re

import pytest

from autoreg.model.dtypes import to_complex, to_real
from tests.plan.support import (
    EXECUTOR,
    FILE,
    assert_rewrites,
    blacklist,
    guard,
    patched,
    registration,
    runner_for,
    setter,
)

HALVES = "float, double, float16, bfloat16"
MASTER = {"float16": "float32", "bfloat16": "float32"}
INPUT = "kernel->InputAt(1).SetDataType(phi::DataType::FLOAT32);"
BOTH = guard("FLOAT16", "BFLOAT16")
HALF = guard("FLOAT16")


def under(head, *rows):
    return [head, *(f"  {row}" for row in rows), "}"]


CASES = {
    "nothing is needed": ([], ["T"], []),
    "a constant": ([], ["T", "int64"], [setter(1, "INT64")]),
    "a guard": ([], [MASTER], under(BOTH, setter(0, "FLOAT32"))),
    "outputs share a guard": (
        [],
        [MASTER, "T", MASTER],
        under(BOTH, setter(0, "FLOAT32"), setter(2, "FLOAT32")),
    ),
    "a constant with an exception": (
        [],
        [{"float32": "int32", "float64": "int64", "float16": "int32", "bfloat16": "int32"}],
        [setter(0, "INT32"), *under(guard("FLOAT64"), setter(0, "INT64"))],
    ),
    "lines and comments survive": (
        ["// On the host.", INPUT + "  // scale"],
        ["bool"],
        ["// On the host.", INPUT + "  // scale", setter(0, "BOOL")],
    ),
    "another spelling stays": (
        [setter(0, "paddle::DataType::BOOL")],
        ["bool"],
        [setter(0, "paddle::DataType::BOOL")],
    ),
    "indexes stay in order": (
        [setter(1, "INT32"), setter(3, "INT32")],
        ["bool", "int32", "int64", "int32"],
        [setter(0, "BOOL"), setter(1, "INT32"), setter(2, "INT64"), setter(3, "INT32")],
    ),
    "a comment stays above its line": (
        ["// counts", setter(1, "INT32")],
        ["bool", "int32"],
        ["// counts", setter(1, "INT32"), setter(0, "BOOL")],
    ),
    "a wrong line is corrected": (
        [setter(0, "INT32") + "  // count"],
        ["int64"],
        [setter(0, "INT64") + "  // count"],
    ),
    "a needless wrong line goes": ([setter(0, "INT32")], ["T"], []),
    "a line on the wrong output moves": (
        [setter(0, "INT64")],
        ["T", "int64"],
        [setter(1, "INT64")],
    ),
    "a line past the end goes": ([setter(2, "INT64")], ["T", "int64"], [setter(1, "INT64")]),
    "a shadowed wrong line goes too": ([setter(0, "INT8"), setter(0, "INT32")], ["T"], []),
    "an emptied guard goes": (under(HALF, setter(0, "FLOAT32")), ["T"], []),
    "a line gets its guard": (
        [setter(0, "FLOAT32") + "  // mean"],
        [MASTER],
        under(BOTH, setter(0, "FLOAT32") + "  // mean"),
    ),
    "a guard is widened": (
        under(HALF, setter(0, "FLOAT32")),
        [MASTER],
        under(BOTH, setter(0, "FLOAT32")),
    ),
    "a guard is narrowed": (
        under(BOTH, setter(0, "FLOAT32")),
        [{"float16": "float32"}],
        under(HALF, setter(0, "FLOAT32")),
    ),
    "a guard over inputs is not widened": (
        under(HALF, INPUT, setter(0, "FLOAT32")),
        [MASTER],
        under(HALF, INPUT, setter(0, "FLOAT32")) + under(guard("BFLOAT16"), setter(0, "FLOAT32")),
    ),
    "an existing guard is joined": (
        under(BOTH, INPUT),
        [MASTER],
        under(BOTH, INPUT, setter(0, "FLOAT32")),
    ),
    "a chained setter is corrected": (
        ["kernel->OutputAt(0).SetBackend(b).SetDataType(phi::DataType::INT32);"],
        ["int64"],
        ["kernel->OutputAt(0).SetBackend(b).SetDataType(phi::DataType::INT64);"],
    ),
    "a chained setter is unchained": (
        ["kernel->OutputAt(0).SetDataType(phi::DataType::INT32).SetBackend(b);"],
        ["T"],
        ["kernel->OutputAt(0).SetBackend(b);"],
    ),
    "unwritten keeps its line": ([setter(0, "INT32")], ["unwritten"], [setter(0, "INT32")]),
    "unknown keeps its line": ([setter(0, "INT32")], ["unknown"], [setter(0, "INT32")]),
    "an assumption keeps the line": ([setter(0, "INT32")], ["T?"], [setter(0, "INT32")]),
    "no line covers an unknown cell": (
        [],
        [{"float32": "unknown", "float64": "unknown", "float16": "bool", "bfloat16": "bool"}],
        under(BOTH, setter(0, "BOOL")),
    ),
    "an ignore comment": (["// autoreg: ignore(later)"], ["bool"], ["// autoreg: ignore(later)"]),
}


@pytest.mark.parametrize(("before", "outputs", "after"), CASES.values(), ids=CASES)
def test_block(tmp_path, before, outputs, after):
    before, after = (registration(*rows, dtypes=HALVES) for rows in (before, after))
    assert_rewrites(tmp_path, before, after, {"op": outputs})


@pytest.mark.parametrize(
    ("output", "tighten", "after"),
    [("int64", False, "UNDEFINED"), ("int64", True, "INT64"), ("int64?", True, "UNDEFINED")],
)
def test_undefined_is_tightened_only_on_request(tmp_path, output, tighten, after):
    before, after = registration(setter(0, "UNDEFINED")), registration(setter(0, after))
    assert_rewrites(tmp_path, before, after, {"op": [output]}, tighten=tighten)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", "{}\n"),
        ("// Licence\n\n", "// Licence\n\n{}\n"),
        ('#include "op_kernel.h"\n', '#include "op_kernel.h"\n\n{}'),
        ("#include <vector>\n", "#include <vector>\n\n{}"),
        ('#include "paddle/phi/core/a.h"\n', '{}#include "paddle/phi/core/a.h"\n'),
        (
            '#include "paddle/phi/kernels/op_kernel.h"\n\n#include "paddle/phi/backends/a.h"\n'
            '#include "paddle/phi/core/b.h"\n',
            '#include "paddle/phi/kernels/op_kernel.h"\n\n#include "paddle/phi/backends/a.h"\n'
            '{}#include "paddle/phi/core/b.h"\n',
        ),
        ('#include "paddle/phi/common/type_traits.h"\n', "{}"),
    ],
)
def test_to_real_comes_with_its_include(tmp_path, before, after):
    dtypes = "double, complex64"
    line = setter(0, "phi::dtype::ToReal(kernel_key.dtype())")
    assert_rewrites(
        tmp_path,
        before + registration(dtypes=dtypes),
        after.format('#include "paddle/phi/common/type_traits.h"\n')
        + registration(line, dtypes=dtypes),
        {"op": [{"complex64": "float32"}]},
    )


def test_heads_that_share_a_block_share_its_line(tmp_path):
    heads = (
        "#ifdef A\nPD_REGISTER_KERNEL(op, GPU, ANY, F, float, int8_t) {\n"
        "#else\nPD_REGISTER_KERNEL(op, GPU, ANY, F, float) {\n#endif\n"
    )
    after = f"{heads}  {setter(0, 'BOOL')}\n}}\n"
    assert_rewrites(tmp_path, heads + "}\n", after, {"op": ["bool"]})


def test_heads_that_need_different_lines_get_an_if_each(tmp_path):
    heads = (
        "#ifdef A\nPD_REGISTER_KERNEL(op, GPU, ANY, Wide, float) {\n"
        "#else\nPD_REGISTER_KERNEL(op, GPU, ANY, Plain, float) {\n#endif\n"
    )
    after = f"{heads}#if defined(A)\n  {setter(0, 'INT64')}\n#endif\n}}\n"
    tables = {"op": lambda each: ["int64" if each.function == "Wide" else "T"]}
    assert_rewrites(tmp_path, heads + "}\n", after, tables)


@pytest.mark.parametrize(
    ("macro", "status"),
    [("PD_BUILD_PHI_KERNEL", "blocked"), ("PD_REGISTER_STRUCT_KERNEL", "nothing")],
)
def test_forms_that_are_never_edited(tmp_path, macro, status):
    source = registration().replace("PD_REGISTER_KERNEL", macro)
    assert assert_rewrites(tmp_path, source, source, {"op": ["bool"]}).status == status


def test_an_index_past_the_end_that_sets_no_dtype_is_left_to_a_person(tmp_path):
    source = registration("kernel->OutputAt(1).SetBackend(phi::Backend::CPU);")
    (todo,) = assert_rewrites(tmp_path, source, source, {"op": ["T"]}).todo
    assert todo.startswith(f"{FILE}:2: OutputAt(1) is past the end")


SPELLINGS = {
    "float32": "float",
    "float64": "double",
    "int32": "int",
    "float16": "float16",
    "bfloat16": "bfloat16",
    "complex64": "complex64",
    "complex128": "complex128",
}


def random_table(chance, dtypes):
    rules = [str, to_real, to_complex, lambda _: "int64", lambda _: "float32", lambda _: "dynamic"]
    usual = chance.choice(rules)
    return {d: (usual if chance.random() < 0.7 else chance.choice(rules))(d) for d in dtypes}


def random_rows(chance, dtypes):
    rows = []
    for _ in range(chance.randrange(4)):
        argument = chance.choice(["INT64", "FLOAT32", "UNDEFINED", "kernel_key.dtype()"])
        row = setter(chance.randrange(4), argument) + chance.choice(["", "  // why"])
        rows += chance.choice([[row], under(guard(chance.choice(dtypes).upper()), row), [INPUT]])
    return rows


@pytest.mark.parametrize("seed", range(40))
def test_any_table_survives_writing_and_reading_back(tmp_path, seed):
    chance = random.Random(seed)
    dtypes = chance.sample(sorted(SPELLINGS), chance.randint(1, len(SPELLINGS)))
    outputs = [random_table(chance, dtypes) for _ in range(3)]
    source = registration(
        *random_rows(chance, dtypes), dtypes=", ".join(map(SPELLINGS.get, dtypes))
    )
    if seed % 3 == 0:
        body = source.replace("// why", "/* why */").rstrip().replace("\n", " \\\n")
        source = f"#define REGISTER(op) \\\n{body}\nREGISTER(op)\n"

    patched(tmp_path, {FILE: source, EXECUTOR: blacklist("op")}, {"op": outputs}, tighten=True)

    (checked,) = runner_for(tmp_path, {"op": outputs}).check()
    assert [finding.registered for finding in checked.findings] == outputs
    after = (tmp_path / FILE).read_text()
    assert after.count(INPUT) == source.count(INPUT)
    assert not re.search(r"^\s*/[/*] why", after, re.MULTILINE)
