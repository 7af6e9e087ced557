from tests.infer.cases import cases, dtype_case, flag_case


@cases(
    invoke=dtype_case("auto d = B; std::invoke([&](DataType e) { d = e; }, I32);", "d"),
    ref=dtype_case("auto d = B; auto r = std::ref(d); r.get() = I32;", "d"),
    bind_copies=dtype_case(
        "auto d = I32; auto f = std::bind([](DataType e) { return e; }, d); d = B;", "f()"
    ),
    bind_with_a_reference=dtype_case(
        "auto d = B; std::bind(Set, std::ref(d), std::placeholders::_1)(I32);",
        "d",
        before="void Set(DataType& to, DataType from) { to = from; }",
    ),
    empty_function=flag_case("std::function<void()> f;", "f", False),
    thread=dtype_case("auto d = B; std::thread t([&] { d = I32; }); t.join();", "d"),
)
def test_std_functional(case):
    case.check()
