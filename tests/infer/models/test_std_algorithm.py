from tests.infer.cases import Case, cases, dtype_case, flag_case


@cases(
    fill=dtype_case("std::vector<DataType> v{B, B}; std::fill(v.begin(), v.end(), I32);", "v[1]"),
    copy=dtype_case("DataType a[] = {I32}, b[] = {B}; std::copy(a, a + 1, b);", "b[0]"),
    reverse=dtype_case(
        "std::vector<DataType> v{B, I32}; std::reverse(v.begin(), v.end());", "v[0]"
    ),
    transform=dtype_case(
        """
        std::vector<int> v{1}; std::vector<DataType> w;
        std::transform(v.begin(), v.end(), std::back_inserter(w), [](int) { return I32; });
        """,
        "w[0]",
    ),
    any_of=flag_case(
        "std::array<int, 2> a{1, 5};",
        "std::any_of(a.begin(), a.end(), [](int k) { return k > 4; })",
    ),
    accumulate=flag_case(
        "std::vector<int> v{1, 2};", "std::accumulate(v.begin(), v.end(), 0) == 3"
    ),
    for_each=Case(
        """
        ctx.Alloc<T>(out); std::vector<DenseTensor*> v{out};
        std::for_each(v.begin(), v.end(), [&](DenseTensor* t) { ctx.Alloc<int>(t); });
        """,
        "int32",
    ),
)
def test_std_algorithm(case):
    case.check()
