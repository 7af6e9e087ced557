from tests.infer.cases import Case, cases, dtype_case, flag_case


@cases(
    swap=dtype_case("auto a = B, b = I32; std::swap(a, b);", "a"),
    imported_swap=dtype_case("auto a = B, b = I32; using std::swap; swap(a, b);", "a"),
    swap_of_tensors=Case(
        "DenseTensor t; ctx.Alloc<int>(&t); ctx.Alloc<T>(out); std::swap(t, *out);", "int32"
    ),
    exchange_sets=dtype_case("auto a = B; std::exchange(a, I32);", "a"),
    exchange_gives_the_old=dtype_case("auto a = I32;", "std::exchange(a, B)"),
    extremes=flag_case("int k = 5;", "std::max(std::min(k, 2), 1) == 2 && k == 5"),
    namesake_in_the_tree=dtype_case(
        "auto a = I32, b = B; swap(a, b);", "a", before="void swap(DataType&, DataType&) {}"
    ),
)
def test_std_utility(case):
    case.check()
