"""Lambdas, their captures, and `std::function`."""

from tests.infer.cases import Case, UnknownOr, cases


@cases(
    called=Case("auto f = [&] { ctx.template Alloc<int>(out); }; f();", "int32"),
    never_called=Case("ctx.Alloc<T>(out); auto f = [&] { ctx.template Alloc<int>(out); };", "T"),
    called_later=Case(
        "auto f = [=, &ctx] { ctx.Alloc<int>(out); }; ctx.Alloc<T>(out); f();", "int32"
    ),
    called_at_once=Case("[&](DenseTensor* t) { ctx.Alloc<int>(t); }(out);", "int32"),
    return_leaves_only_the_lambda=Case(
        "auto f = [&] { ctx.Alloc<T>(out); return; }; f(); ctx.Alloc<int>(out);", "int32"
    ),
    captures_by_value=Case(
        """
        auto d = DataType::INT32; auto f = [d, out, &ctx] { ctx.Alloc(out, d); };
        d = DataType::INT64; f();
        """,
        "int32",
    ),
    captures_by_reference=Case(
        """
        auto d = DataType::INT32; auto f = [&] { ctx.Alloc(out, d); }; d = DataType::INT64; f();
        """,
        "int64",
    ),
    sets_a_captured_dtype=Case(
        """
        auto d = DataType::INT32; auto f = [&] { d = DataType::INT64; }; f(); ctx.Alloc(out, d);
        """,
        "int64",
    ),
    generic=Case(
        """
        auto f = [&](auto tag) { ctx.template Alloc<decltype(tag)>(out); }; f(int64_t{});
        """,
        "int64",
    ),
    std_function=Case(
        """
        std::function<void(DenseTensor*)> f = [&](DenseTensor* t) { ctx.Alloc<int>(t); }; f(out);
        """,
        "int32",
    ),
    std_function_assigned=Case(
        """
        std::function<void()> f;
        if (flag) f = [&] { ctx.Alloc<int>(out); }; else f = [&] { ctx.Alloc<int64_t>(out); };
        f();
        """,
        "int32 if `flag`, else int64",
    ),
    callback=Case(
        "Run([&] { ctx.Alloc<int>(out); });",
        "int32",
        before="void Run(const std::function<void()>& f) { f(); }",
    ),
    for_each=Case(
        """
        std::vector<DenseTensor*> v{out};
        std::for_each(v.begin(), v.end(), [&](DenseTensor* t) { ctx.Alloc<int>(t); });
        """,
        "int32",
    ),
    bound=Case(
        "auto f = std::bind(Make, std::cref(ctx), out); f();",
        "int32",
        before="void Make(const CPUContext& c, DenseTensor* t) { c.Alloc<int>(t); }",
    ),
)
def test_lambdas(case):
    case.check()


@cases(
    init_capture=Case(
        "auto f = [p = out, &ctx]() mutable { ctx.template Alloc<int>(p); }; f();", "int32"
    ),
    returned=Case(
        "auto f = Bind(ctx, out); f();",
        "int32",
        before="""
        auto Bind(const CPUContext& c, DenseTensor* t) { return [&c, t] { c.Alloc<int>(t); }; }
        """,
    ),
    run_by_a_thread=Case(
        """
        ctx.Alloc<T>(out); std::thread worker([&] { ctx.Alloc<int>(out); }); worker.join();
        """,
        UnknownOr("int32"),
    ),
)
def test_lambdas_that_outlive_their_statement(case):
    case.check()
