from tests.infer.cases import Case, Unknown, cases, dtype_case, flag_case


@cases(
    item=dtype_case("std::vector<DataType> v{B, B}; v.back() = I32;", "v[1]"),
    copy=dtype_case("std::vector<DataType> v{I32}; auto w = v; w[0] = B;", "v[0]"),
    pop_back=dtype_case("std::vector<DataType> v{I32, B}; v.pop_back();", "v.back()"),
    insert=dtype_case("std::vector<DataType> v{B}; v.insert(v.begin(), I32);", "v.front()"),
    erase=dtype_case("std::vector<DataType> v{B, I32}; v.erase(v.begin());", "v[0]"),
    pushed_on_one_path=flag_case(
        "std::vector<int> v; if (!flag) v.push_back(1);", "v.empty()", "dynamic"
    ),
    indexed_by_an_attribute=dtype_case("std::array<DataType, 2> a{I32, B};", "a[n]", "dynamic"),
    one_of_many_tensors=Case(
        """
        std::vector<DenseTensor> v(x.numel());
        ctx.Alloc<int>(&v[0]); ctx.Alloc<T>(&v[1]); *out = v[0];
        """,
        Unknown(),
    ),
)
def test_std_sequences(case):
    case.check()
