from tests.infer.cases import Case, cases, flag_case


@cases(
    of_constants=flag_case("int k = 12;", "std::gcd(k, 18) == 6 && k == 12"),
    of_an_attribute=Case(
        "if (std::gcd(n, 4) == 4) ctx.Alloc<int>(out); else ctx.Alloc<bool>(out);", "dynamic"
    ),
)
def test_gcd(case):
    case.check()
