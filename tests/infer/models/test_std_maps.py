from tests.infer.cases import cases, dtype_case, flag_case


@cases(
    by_an_attribute=dtype_case(
        "static const std::map<int, DataType> m = {{0, I32}, {1, B}};", "m.at(n)", "dynamic"
    ),
    overwritten=dtype_case('std::map<std::string, DataType> m{{"a", B}}; m["a"] = I32;', 'm["a"]'),
    emplace_keeps=dtype_case(
        "std::unordered_map<int, DataType> m; m[1] = I32; m.emplace(1, B);", "m.find(1)->second"
    ),
    in_the_order_of_keys=dtype_case(
        "std::map<int, DataType> m{{2, I32}, {1, B}}; auto d = B; for (auto& [k, v] : m) d = v;",
        "d",
    ),
    membership=flag_case("const std::set<DataType> s{I32, I64};", "s.count(B)", False),
)
def test_std_maps(case):
    case.check()
