"""What a statement looks like is no reason to skip it."""

from tests.infer.cases import Case, cases, flag_case

RETYPE = "{ t->set_type(DataType::INT32); }"
TRIM = "void Set(int& k) { k = 1; }"


def retyped(statement, before):
    return Case(f"ctx.Alloc<T>(out); {statement}", "int32", before)


@cases(
    named_like_a_view=retyped("InitFrom(out);", f"void InitFrom(DenseTensor* t) {RETYPE}"),
    own_flatten=retyped(
        "my::Flatten(out);", f"namespace my {{ void Flatten(DenseTensor* t) {RETYPE} }}"
    ),
    own_data_method=retyped(
        "Lazy lazy{out}; lazy.data<int>();",
        f"struct Lazy {{ DenseTensor* t; template <typename U> void data() {RETYPE} }};",
    ),
    chained_to_a_resize=retyped("out->Resize({1}).set_type(DataType::INT32);", ""),
    reset_to_a_new_object=retyped(
        "std::unique_ptr<Fill> p; p.reset(new Fill(out));",
        f"struct Fill {{ Fill(DenseTensor* t) {RETYPE} }};",
    ),
    const_cast_two_calls_down=retyped(
        "Outer(*out);",
        """
        void Inner(const DenseTensor& t) { const_cast<DenseTensor&>(t).set_type(DataType::INT32); }
        void Outer(const DenseTensor& t) { Inner(t); }
        """,
    ),
    blank_before_the_arguments=flag_case("int k = 0; Set (k);", "k", True, TRIM),
    blank_after_an_increment=flag_case("int k = 0; ++ k;", "k"),
    parenthesised_target=flag_case("int k = 0; (k) = 1;", "k"),
    set_by_a_method=flag_case("int k = 0; Tool().Set(k);", "k", True, f"struct Tool {{ {TRIM} }};"),
    pointer_taken_in_a_skipped_statement=flag_case(
        "int k = 0; int* p; p = &k; k = 0; *p = 1;", "k"
    ),
    tested_before_and_after=Case(
        "int k = Count(x); ctx.Alloc<T>(out); if (k) ctx.Alloc<int>(out);"
        "Clear(k); if (k) ctx.Alloc<T>(out);",
        "dynamic",
        "int Count(const DenseTensor& t); void Clear(int& k) { k = 0; }",
    ),
)
def test_statements_with_an_effect(case):
    case.check()
