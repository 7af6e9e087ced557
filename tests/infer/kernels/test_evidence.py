"""Every answer names the lines that it rests on, the deciding one first."""

from tests.infer.cases import KERNELS, Case, Unknown, in_phi, operator


def lines(body, **options):
    case = Case(body, **options)
    return [case.line(each.location) for each in case.tables()[-1]["float32"].evidence]


def test_the_write_that_wins():
    assert lines("ctx.Alloc<T>(out);\nctx.Alloc<int>(out);") == ["ctx.Alloc<int>(out);"]


def test_a_copy_and_its_source():
    assert lines("DenseTensor t;\nctx.Alloc<int>(&t);\n*out = t;") == [
        "*out = t;",
        "ctx.Alloc<int>(&t);",
    ]


def test_the_calls_on_the_way():
    helper = in_phi("void Make(const CPUContext& c, DenseTensor* t) {\nc.Alloc<int>(t);\n}")
    files = {f"{KERNELS}/make.h": helper}
    assert lines("Make(ctx, out);", files=files) == ["c.Alloc<int>(t);", "Make(ctx, out);"]


def test_inside_a_macro_and_after_it():
    before = "#define ALLOC(type) \\\n  Check(); \\\n  ctx.Alloc<type>(&t);"
    assert lines("DenseTensor t;\nALLOC(\nint)\n*out = t;", before=before) == [
        "*out = t;",
        "ctx.Alloc<type>(&t);",
    ]


def test_after_comments_and_directives():
    body = "/* 中文\n*/\n#ifdef A\nLog();\n#else\nLog(1);\n#endif\nctx.Alloc<int>(out);"
    assert lines(body) == ["ctx.Alloc<int>(out);"]


def test_both_sides_of_a_choice_and_its_condition():
    body = "if (flag)\nctx.Alloc<int>(out);\nelse\nctx.Alloc<bool>(out);"
    assert lines(body) == ["ctx.Alloc<int>(out);", "ctx.Alloc<bool>(out);", "if (flag)"]


def test_from_a_visitor_to_the_attribute():
    before = (
        "struct V { DenseTensor* t; template <class I> void apply() {\nt->mutable_data<I>(p);\n}};"
    )
    write, visit, attribute = lines("VisitDataType(dtype, V{out});", before=before)
    assert (write, visit) == ("t->mutable_data<I>(p);", "VisitDataType(dtype, V{out});")
    assert "DataType dtype" in attribute


def test_an_assumption_is_stated():
    parameters = "const DenseTensor& x, const DenseTensor& y, DenseTensor* out"
    case = Case("*out = y;", parameters=parameters, files=operator("Tensor x, Tensor y"))
    assert "assumed that input `y`" in case.tables()[0]["float32"].evidence[-1].note


def test_an_unknown_choice_names_each_dtype_once():
    inner = "if (flag) ctx.Alloc<int>(out); else ctx.Alloc<bool>(out);"
    body = f"if (Hidden()) ctx.Alloc<int>(out); else {{ {inner} }}"
    Case(body, Unknown("is int32 or bool depending on `Hidden()`")).check()
