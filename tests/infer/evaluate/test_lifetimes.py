"""Destructors run where C++ runs them."""

from tests.infer.cases import Case, Unknown, cases

LAST = """
    struct Last { DenseTensor* t; DataType d; ~Last() { t->set_type(d); } };
    template <typename F> struct Guard { F f; bool on; ~Guard() { if (on) f(); } };
    template <typename F> Guard<F> OnExit(F f) { return {f, true}; }
    struct Holder { Last last; };
"""
TO_INT = "{out, DataType::INT32}"
GUARD = "auto guard = OnExit([&] { ctx.Alloc<int>(out); });"


def case(body, expected):
    return Case(body, expected, LAST)


@cases(
    end_of_the_kernel=case(f"Last a{TO_INT}; ctx.Alloc<T>(out);", "int32"),
    end_of_a_block=case(f"{{ Last a{TO_INT}; }} ctx.Alloc<T>(out);", "T"),
    in_reverse_order=case(f"Last a{TO_INT}; Last b{{out, DataType::BOOL}};", "int32"),
    temporary=case(f"Last{TO_INT}; ctx.Alloc<T>(out);", "T"),
    on_a_return=case(f"Last a{TO_INT}; ctx.Alloc<T>(out); if (flag) return; Use(n);", "int32"),
    on_a_break=case(f"ctx.Alloc<T>(out); while (true) {{ Last a{TO_INT}; break; }}", "int32"),
    on_a_throw=case(
        f"try {{ Last a{TO_INT}; ctx.Alloc<T>(out); throw 1; }} catch (...) {{}}", "int32"
    ),
    field=case(f"Holder h{{{TO_INT}}}; ctx.Alloc<T>(out);", "int32"),
    given_its_tensor_later=case(
        "Last a; a.t = out; a.d = DataType::INT32; ctx.Alloc<T>(out);", "int32"
    ),
    guard_from_a_factory=case(f"{GUARD} ctx.Alloc<T>(out);", "int32"),
    dismissed_guard=case(f"{GUARD} ctx.Alloc<T>(out); guard.on = false;", "T"),
    deleted=case(f"auto* p = new Last{TO_INT}; ctx.Alloc<T>(out); delete p;", "int32"),
    unique_pointer=case(f"std::unique_ptr<Last> p(new Last{TO_INT}); ctx.Alloc<T>(out);", "int32"),
    last_shared_pointer=case(
        f"""std::shared_ptr<Last> p(new Last{TO_INT}); auto q = p; p.reset();
        ctx.Alloc<T>(out);""",
        "int32",
    ),
    deleter=case(
        """std::shared_ptr<DenseTensor> p(out, [&](DenseTensor* t) { ctx.Alloc<int>(t); });
        ctx.Alloc<T>(out);""",
        "int32",
    ),
    end_that_is_not_seen=case(f"new Last{TO_INT}; ctx.Alloc<T>(out);", Unknown("destructor")),
    class_without_source=case("Mystery m(out); ctx.Alloc<T>(out);", Unknown("destructor")),
)
def test_destructors(case):
    case.check()
