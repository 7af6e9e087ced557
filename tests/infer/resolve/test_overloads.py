"""Where the types at hand don't choose an overload, nothing is guessed."""

from tests.infer.cases import Case, Unknown, cases


def fill(parameter, element, template=""):
    head = f"template <{template}> " if template else ""
    body = f"c.Alloc<{element}>(t);"
    return f"{head}void Fill(const CPUContext& c, {parameter}, DenseTensor* t) {{ {body} }}\n"


OF_UNKNOWN_TYPE = "Fill(ctx, vendor::Scale(), out);"


@cases(
    plain_or_template=Case(
        OF_UNKNOWN_TYPE, Unknown(), before=fill("int v", "int") + fill("U v", "bool", "class U")
    ),
    two_numbers=Case(
        OF_UNKNOWN_TYPE, Unknown(), before=fill("int v", "int") + fill("double v", "double")
    ),
    a_default_is_no_deduction=Case(
        OF_UNKNOWN_TYPE, Unknown("can't be deduced"), before=fill("U v", "U", "class U = int")
    ),
    a_specialisation=Case(
        OF_UNKNOWN_TYPE,
        Unknown(),
        before=fill("U v", "bool", "class U") + "template <> " + fill("int v", "int"),
    ),
    one_has_no_body=Case(
        OF_UNKNOWN_TYPE,
        Unknown(),
        before=fill("int v", "int") + "void Fill(const CPUContext& c, double v, DenseTensor* t);",
    ),
    a_condition_in_doubt=Case(
        "Fill(ctx, 1, out);",
        Unknown(),
        before=fill("U v", "int", "class U, std::enable_if_t<vendor::kFast<U>, int> = 0")
        + fill("double v", "double"),
    ),
)
def test_no_guess(case):
    case.check()


@cases(
    all_agree=Case(OF_UNKNOWN_TYPE, "int32", before=fill("int v", "int") + fill("long v", "int")),
    the_unknown_argument_is_alike_for_all=Case(
        "Fill(ctx, vendor::Scale(), 1, out);",
        "int32",
        before=fill("float s, int v", "int") + fill("float s, double v", "double"),
    ),
    the_unknown_argument_is_deduced_by_all=Case(
        "Fill(ctx, vendor::Scale(), 1, out);",
        "int32",
        before=fill("S s, int v", "int", "class S") + fill("U s, double v", "double", "class U"),
    ),
    a_specialisation_follows_its_template=Case(
        "Fill<double>(ctx, 1.f, out);",
        "float64",
        before=fill("U v", "U", "class U") + "template <> " + fill("float v", "bool"),
    ),
    a_moved_vector=Case(
        "std::vector<int> v; Fill(ctx, std::move(v), out);",
        "int32",
        before=fill("const std::vector<U>& v", "U", "class U")
        + "template <> "
        + fill("const std::vector<bool>& v", "bool"),
    ),
)
def test_decided(case):
    case.check()
