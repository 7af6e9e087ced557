"""Branches, loops, jumps and paths that throw."""

from tests.infer.cases import Case, Unknown, UnknownOr, cases

BY_FLAG = "int32 if `flag`, else int64"


@cases(
    last_write_wins=Case("ctx.Alloc<int64_t>(out); ctx.Alloc<int>(out);", "int32"),
    on_a_flag=Case("if (flag) ctx.Alloc<int>(out); else ctx.Alloc<int64_t>(out);", BY_FLAG),
    overridden_on_a_flag=Case("ctx.Alloc<int64_t>(out); if (flag) ctx.Alloc<int>(out);", BY_FLAG),
    arms_agree=Case("if (flag) ctx.Alloc<int>(out); else ctx.Alloc<int32_t>(out);", "int32"),
    untouched_path=Case("if (x.numel() == 0) return; if (flag) ctx.Alloc<int>(out);", "int32"),
    early_return=Case(
        "if (flag) { ctx.Alloc<int>(out); return; } ctx.Alloc<int64_t>(out);", BY_FLAG
    ),
    dead_code=Case("ctx.Alloc<int>(out); return; ctx.Alloc<T>(out);", "int32"),
    never=Case("if (false) ctx.Alloc<int>(out); out->Resize({1});", "unwritten"),
    one_flag_in_two_places=Case(
        """
        DenseTensor t;
        if (flag) ctx.Alloc<int>(out); else ctx.Alloc<int64_t>(out);
        ctx.Alloc<int64_t>(&t);
        if (flag) *out = t;
        """,
        "int64",
    ),
    one_computed_flag_in_two_places=Case(
        """
        const bool big = x.numel() > n * 2;
        if (big) ctx.Alloc<int>(out);
        if (!big) ctx.Alloc<int64_t>(out);
        if (big) ctx.Alloc<int64_t>(out);
        """,
        "int64",
    ),
    one_test_in_two_places=Case(
        """
        if (x.dims()[0] > 2) ctx.Alloc<int>(out); else ctx.Alloc<int64_t>(out);
        if (x.dims()[0] > 2) ctx.Alloc<int64_t>(out);
        """,
        "int64",
    ),
    flag_changed_between=Case(
        """
        bool f = true; if (f) ctx.Alloc<int>(out); f = !f; if (!f) ctx.Alloc<int64_t>(out);
        """,
        "int64",
    ),
    flag_set_by_reference=Case(
        """
        bool wide = false; Widen(wide);
        if (wide) ctx.Alloc<int64_t>(out); else ctx.Alloc<int>(out);
        """,
        "int64",
        before="void Widen(bool& wide) { wide = true; }",
    ),
    flag_set_by_pointer=Case(
        """
        bool wide = false; Widen(&wide);
        if (wide) ctx.Alloc<int64_t>(out); else ctx.Alloc<int>(out);
        """,
        "int64",
        before="void Widen(bool* wide) { *wide = true; }",
    ),
    attribute_overwritten=Case(
        "flag = true; if (flag) ctx.Alloc<int>(out); else ctx.Alloc<int64_t>(out);", "int32"
    ),
    short_circuit=Case("ctx.Alloc<int64_t>(out); flag && ctx.Alloc<int>(out);", BY_FLAG),
    ternary=Case(
        "void* p = flag ? (void*)ctx.Alloc<int>(out) : (void*)ctx.Alloc<int64_t>(out);", BY_FLAG
    ),
    in_a_condition=Case("if (auto* p = ctx.Alloc<int>(out)) { p[0] = 1; }", "int32"),
    in_an_index=Case("ctx.template Alloc<int>(out)[0] = 1;", "int32"),
    in_a_check=Case('PADDLE_ENFORCE_NOT_NULL(ctx.template Alloc<int>(out), "no memory");', "int32"),
    in_a_glog_check=Case("CHECK(ctx.template Alloc<int>(out) != nullptr);", "int32"),
    dangling_else=Case(
        "if (true) if (false) ctx.Alloc<T>(out); else ctx.Alloc<int>(out);", "int32"
    ),
    arithmetic=Case(
        """
        constexpr int k = (1 << 3) / 2 % 3; if (k == 1) ctx.Alloc<int>(out); else ctx.Alloc<T>(out);
        """,
        "int32",
    ),
    number_as_bool=Case(
        "bool b = 2; if (b == true) ctx.Alloc<int>(out); else ctx.Alloc<T>(out);", "int32"
    ),
    on_a_global=Case(
        "if (FLAGS_wide) ctx.Alloc<int64_t>(out); else ctx.Alloc<int>(out);",
        Unknown("FLAGS_wide", "FLAGS_wide"),
    ),
    on_a_static_local=Case(
        """
        static bool first = true;
        if (first) ctx.Alloc<int64_t>(out); else ctx.Alloc<int>(out);
        first = false;
        """,
        Unknown("first"),
    ),
)
def test_branches(case):
    case.check()


@cases(
    macro=Case(
        """
        if (flag) { ctx.Alloc<T>(out); PADDLE_THROW(errors::Fatal("no"));
        } else ctx.Alloc<int>(out);
        """,
        "int32",
    ),
    keyword=Case(
        """
        ctx.Alloc<int>(out); if (flag) { ctx.Alloc<T>(out); throw std::runtime_error("no"); }
        """,
        "int32",
    ),
    in_a_helper=Case(
        "ctx.Alloc<int>(out); if (flag) { ctx.Alloc<T>(out); Fail(); }",
        "int32",
        before='[[noreturn]] void Fail() { PADDLE_THROW("no"); }',
    ),
    enforce_settles_a_flag=Case(
        """
        PADDLE_ENFORCE_EQ(flag, true, "no"); if (flag) ctx.Alloc<int>(out); else ctx.Alloc<T>(out);
        """,
        "int32",
    ),
    enforce_settles_a_dtype=Case(
        'PADDLE_ENFORCE_EQ(dtype, DataType::INT64, "no"); ctx.Alloc(out, dtype);', "int64"
    ),
    try_and_rethrow=Case(
        "try { ctx.Alloc<int>(out); } catch (const std::exception& e) { throw; }", "int32"
    ),
    handler_agrees=Case(
        "try { ctx.Alloc<int>(out); Risky(); } catch (...) { ctx.Alloc<int>(out); }", "int32"
    ),
    handler_disagrees=Case(
        "try { ctx.Alloc<int>(out); Risky(); } catch (...) { ctx.Alloc<int64_t>(out); }", Unknown()
    ),
    caught=Case('try { PADDLE_THROW("no"); } catch (...) { } ctx.Alloc<int>(out);', "int32"),
)
def test_paths_that_throw(case):
    case.check()


@cases(
    fall_through=Case(
        """
        switch (n) { case 0: ctx.Alloc<int>(out); case 1: default: ctx.Alloc<int64_t>(out); }
        """,
        "int64",
    ),
    breaks=Case(
        """
        switch (n) { case 0: ctx.Alloc<int>(out); break; default: ctx.Alloc<int64_t>(out); }
        """,
        "int32 if `n == 0`, else int64",
    ),
    default_first=Case(
        """
        switch (2) { default: ctx.Alloc<T>(out); break; case 2: { ctx.Alloc<int>(out); break; } }
        """,
        "int32",
    ),
    attribute_between=Case(
        """
        switch (n) {
          case 0: ctx.Alloc<int>(out); [[fallthrough]]; default: ctx.Alloc<int64_t>(out);
        }
        """,
        "int64",
    ),
    enum_class=Case(
        """
        Mode mode = Mode::kWide;
        switch (mode) {
          case Mode::kThin: ctx.Alloc<int>(out); break; default: ctx.Alloc<int64_t>(out);
        }
        """,
        "int64",
        before="enum class Mode { kThin, kWide };",
    ),
    plain_enum_as_number=Case(
        """
        int mode = kWide; if (mode == 1) ctx.Alloc<int64_t>(out); else ctx.Alloc<int>(out);
        """,
        UnknownOr("int64"),
        before="enum Mode { kThin, kWide };",
    ),
)
def test_switches(case):
    case.check()


@cases(
    body=Case("for (int i = 0; i < n; ++i) ctx.Alloc<int>(out);", "int32"),
    do_once=Case("ctx.Alloc<T>(out); do { ctx.Alloc<int>(out); } while (0);", "int32"),
    do_and_break=Case(
        """
        do { ctx.Alloc<int>(out); if (flag) break; ctx.Alloc<int64_t>(out); } while (false);
        """,
        BY_FLAG,
    ),
    endless=Case(
        "ctx.Alloc<T>(out); while (true) { ctx.Alloc<int>(out); if (Done()) break; }", "int32"
    ),
    endless_leaves_only_by_break=Case(
        "for (;;) { ctx.Alloc<int>(out); if (Done()) break; ctx.Alloc<T>(out); }",
        UnknownOr("int32"),
    ),
    may_not_run=Case(
        "ctx.Alloc<int64_t>(out); for (int i = 0; i < n; ++i) ctx.Alloc<int>(out);",
        UnknownOr("dynamic"),
    ),
    last_turn_wins=Case(
        """
        for (int i = 0; i < 2; ++i) { if (i == 0) ctx.Alloc<T>(out); else ctx.Alloc<int>(out); }
        """,
        "int32",
    ),
    carried_tensor=Case(
        """
        DenseTensor a, b; ctx.Alloc<T>(&a); ctx.Alloc<int>(&b);
        for (int i = 0; i < 2; ++i) { *out = a; a = b; }
        """,
        UnknownOr("int32"),
    ),
    carried_dtype=Case(
        """
        DataType d = DataType::INT32;
        for (int i = 0; i < 3; i++) { ctx.Alloc(out, d); d = DataType::INT64; }
        """,
        "int64",
    ),
    in_the_update=Case("for (int i = 0; i < n; ++i, ctx.Alloc<int>(out)) {}", "int32"),
    goto_=Case(
        """
        ctx.Alloc<int>(out);
        if (flag) goto done;
        ctx.Alloc<T>(out);
        done: return;
        """,
        {"float32": "int32 if `flag`, else float32", "float64": "int32 if `flag`, else float64"},
    ),
)
def test_loops(case):
    case.check()
