from tests.infer.cases import Case, cases, dtype_case, flag_case


@cases(
    get=dtype_case("std::variant<int, DataType> v = 1; v = I32;", "std::get<DataType>(v)"),
    holds=flag_case("std::variant<int, double> v = 1.0;", "std::holds_alternative<int>(v)", False),
    visit=Case(
        """
        std::variant<int, double> v = 1;
        if (flag) v = 2.0;
        std::visit([&](auto each) { ctx.Alloc<decltype(each)>(out); }, v);
        """,
        "float64 if `flag`, else int32",
    ),
)
def test_std_variant(case):
    case.check()
