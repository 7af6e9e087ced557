from tests.infer.cases import cases, dtype_case, flag_case


@cases(
    value_or=dtype_case(
        "std::optional<DataType> o; if (flag) o = I32;",
        "o.value_or(B)",
        "int32 if `flag`, else bool",
    ),
    optional_zero_is_there=flag_case("std::optional<int> o = 0;", "o"),
    emplace=dtype_case("std::optional<DataType> o; o.emplace(I32);", "*o"),
    reset=flag_case("std::optional<int> o = 1; o.reset();", "o.has_value()", False),
    copy_of_an_optional=dtype_case("std::optional<DataType> o = I32; auto p = o; *p = B;", "*o"),
    shared=dtype_case("auto p = std::make_shared<DataType>(B); auto q = p; *q = I32;", "*p"),
    moved_from=flag_case("auto p = std::make_unique<int>(1); auto q = std::move(p);", "p", False),
)
def test_std_pointers(case):
    case.check()
