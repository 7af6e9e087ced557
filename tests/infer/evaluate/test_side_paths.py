"""Effects that only some paths have: under `&&`, `try`, `goto`, and in later turns of a loop."""

from tests.infer.cases import Case, Unknown, cases, dtype_case, flag_case

BY_FLAG = "int32 if `flag`, else bool"


@cases(
    right_of_and=dtype_case("auto d = B; bool ok = flag && (d = I32) == I32;", "d", BY_FLAG),
    right_of_a_decided_or=dtype_case("auto d = I32; bool ok = true || (d = B) == B;", "d"),
    before_a_throw=dtype_case(
        "auto d = I64; try { d = I32; if (flag) throw 1; d = B; } catch (int) {}", "d", BY_FLAG
    ),
    enforce_in_a_callee=dtype_case(
        "auto d = I32; try { Check(flag); } catch (const std::exception&) { d = B; }",
        "d",
        "dynamic",
        'void Check(bool ok) { PADDLE_ENFORCE_EQ(ok, true, "no"); }',
    ),
    thrown_value=dtype_case("auto d = B; try { throw I32; } catch (DataType e) { d = e; }", "d"),
    handler_of_another_type=dtype_case(
        "auto d = B; try { throw 1; } catch (double) {} catch (int) { d = I32; }", "d"
    ),
    callee_that_may_throw=dtype_case(
        "auto d = B; try { Mystery(); d = I32; } catch (...) {}", "d", Unknown("throws")
    ),
    goto_backwards=Case("top: ctx.Alloc<int>(out); if (Again()) goto top;", Unknown("goto")),
    continue_in_a_switch=dtype_case(
        "auto d = I32; for (int k : {1}) { switch (k) { case 1: continue; } d = B; }", "d"
    ),
    return_after_a_break=dtype_case(
        """
        auto d = [&] {
          do { if (flag) { if (true) break; } if (flag) return B; } while (0);
          return I32;
        }();
        """,
        "d",
    ),
)
def test_jumps_and_short_circuits(case):
    case.check()


@cases(
    handed_on=dtype_case(
        "auto a = B, b = B; for (int i = 0; i < n; ++i) { a = b; b = I32; }", "a", "dynamic"
    ),
    handed_on_for_many_turns=dtype_case(
        """
        auto a = B, b = B, c = B, d = B, e = B;
        for (int i = 0; i < x.numel(); ++i) { a = b; b = c; c = d; d = e; e = I32; }
        """,
        "a",
        Unknown(),
    ),
    flags_that_meet_late=flag_case(
        """
        bool low = false, high = false, met = false;
        while (Again()) { met = met || (low && high); high = high != low; low = !low; }
        """,
        "met",
        Unknown(),
    ),
    counted=flag_case("int k = 0; for (int i = 0; i < 5; ++i) k += i;", "k == 10"),
    field_of_an_object=flag_case(
        "State s; for (int i = 0; i < 2; ++i) s.first = false;",
        "s.first",
        False,
        "struct State { bool first = true; };",
    ),
    same_in_every_turn=dtype_case("auto d = I32; while (Again()) d = I32;", "d"),
    left_only_by_a_break=dtype_case(
        "auto d = B; while (true) { d = I32; if (Done()) break; }", "d"
    ),
    range_of_a_class=dtype_case(
        "auto d = B; for (auto each : Kinds{{B, I32}}) d = each;",
        "d",
        before="""struct Kinds {
          DataType all[2];
          DataType* begin() { return all; }
          DataType* end() { return all + 2; }
        };""",
    ),
    lambda_that_calls_itself=Case(
        "std::function<void(int)> f = [&](int k) { if (k) f(k - 1); else ctx.Alloc<int>(out); };"
        "ctx.Alloc<T>(out); f(3);",
        "int32",
    ),
)
def test_loops(case):
    case.check()
