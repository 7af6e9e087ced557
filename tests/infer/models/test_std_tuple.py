from tests.infer.cases import cases, dtype_case


@cases(
    field_of_a_pair=dtype_case("auto p = std::make_pair(B, 1); p.first = I32;", "p.first"),
    get=dtype_case("std::tuple<int, DataType> t{1, B}; std::get<1>(t) = I32;", "std::get<1>(t)"),
    tie=dtype_case("auto a = B; std::tie(std::ignore, a) = std::make_pair(1, I32);", "a"),
    copy=dtype_case("auto p = std::make_pair(I32, 1); auto q = p; q.first = B;", "p.first"),
    binding=dtype_case("auto [k, d] = std::make_tuple(1, I32);", "d"),
    apply=dtype_case("", "std::apply([](int, DataType d) { return d; }, std::make_tuple(1, I32))"),
)
def test_std_tuple(case):
    case.check()
