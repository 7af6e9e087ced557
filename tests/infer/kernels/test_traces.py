"""Where a kernel reads one of its parameters."""

from tests.infer.cases import Case


def reads(body, before="", parameter="flag"):
    """For each read: its line, how it is read, and under which conditions."""
    case = Case(body, before=before)
    analyzer, registration = case.open()
    found = analyzer.trace(registration, parameter)
    return [(case.line(read.location), read.how, read.conditions) for read in found]


def test_never_read():
    assert reads('// flag\nctx.Alloc<T>(out); Log("flag"); { bool flag = true; Use(flag); }') == []


def test_handed_to_a_helper_that_ignores_it():
    assert reads("Help(flag);", "void Help(bool sorted) {}") == []


def test_read_in_a_helper_under_another_name():
    before = "void Help(int k, bool sorted) {\nif (sorted) Sort();\n}"
    assert reads("Help(n, flag);", before) == [("if (sorted) Sort();", "tested", ())]


def test_the_calls_that_lead_to_a_read():
    case = Case("Outer(flag);", before="void In(bool b) { Use(b); }\nvoid Outer(bool a) { In(a); }")
    analyzer, registration = case.open()
    (read,) = analyzer.trace(registration, "flag")
    assert [step.note for step in read.through] == ["through `Outer`", "through `In`"]


def test_conditions_around_a_read():
    body = "if (n >= 1024 && x.dims().size() == 1) {\nif (flag) Sort();\n} else {\nUse(flag);\n}"
    assert reads(body) == [
        ("if (flag) Sort();", "tested", ("n >= 1024 && x.dims().size() == 1",)),
        ("Use(flag);", "passed to `Use`", ("!(n >= 1024 && x.dims().size() == 1)",)),
    ]


def test_enforced():
    line = 'PADDLE_ENFORCE_EQ(flag, true, "no");'
    assert reads(line) == [(line, "enforced to be true", ())]


def test_read_by_a_functor():
    before = "struct Sorter {\nbool sorted;\nvoid operator()() {\nif (sorted) Sort();\n}\n};"
    assert ("if (sorted) Sort();", "tested", ()) in reads("Sorter s{flag}; s();", before)


def test_read_by_a_lambda():
    assert reads("auto f = [=] {\nif (flag) Sort();\n};\nf();") == [
        ("if (flag) Sort();", "tested", ())
    ]


def test_switched_on():
    assert [line for line, _, _ in reads("switch (n) {\ncase 1: Sort();\n}", parameter="n")] == [
        "switch (n) {"
    ]


def test_used_as_a_dtype():
    assert [line for line, _, _ in reads("ctx.Alloc(out, dtype);", parameter="dtype")] == [
        "ctx.Alloc(out, dtype);"
    ]


def test_bounds_a_loop():
    line = "for (int i = 0; i < n; ++i) Step();"
    assert {each for each, _, _ in reads(line, parameter="n")} == {line}


def test_stored_in_the_output():
    line = "ctx.template Alloc<int>(out)[0] = n;"
    assert [each for each, _, _ in reads(line, parameter="n")] == [line]


def test_code_that_cannot_be_parsed_may_read_it():
    assert [line for line, _, _ in reads("Use(1 @ flag);")] == ["Use(1 @ flag);"]


def test_a_tensor():
    line = "const T* p = x.data<T>();"
    assert reads(line, parameter="x") == [(line, "read with `data()`", ())]
