"""Writes in places that are easy to overlook, since most statements are skipped."""

from tests.infer.cases import Case, Unknown, UnknownOr, cases


@cases(
    allocation_in_a_declaration=Case("int* p = ctx.template Alloc<int>(out);", "int32"),
    allocation_in_an_argument=Case(
        "std::fill_n(ctx.template Alloc<int>(out), out->numel(), 0);", "int32"
    ),
    allocation_in_a_size=Case(
        "int64_t count = Prepare(ctx, out);",
        "int32",
        before="""
        int64_t Prepare(const CPUContext& c, DenseTensor* t) { c.Alloc<int>(t); return t->numel(); }
        """,
    ),
    allocation_in_an_enforce=Case(
        'PADDLE_ENFORCE_GT(n, Prepare(ctx, out), "no");',
        "int32",
        before="int Prepare(const CPUContext& c, DenseTensor* t) { c.Alloc<int>(t); return 0; }",
    ),
    allocation_in_a_loop_test=Case(
        "while (Prepare(ctx, out)) {}",
        "int32",
        before="""
        bool Prepare(const CPUContext& c, DenseTensor* t) { c.Alloc<int>(t); return false; }
        """,
    ),
    allocation_in_a_return=Case("return (void)ctx.Alloc<int>(out);", "int32"),
    allocation_in_a_launch=Case(
        """
        Fill<int, 256><<<(n + 255) / 256, 256, 0, ctx.stream()>>>(ctx.template Alloc<int>(out), n);
        """,
        "int32",
        backend="GPU",
    ),
    allocation_after_a_pragma=Case(
        """
        #pragma omp parallel for
        for (int i = 0; i < n; ++i) ctx.Alloc<int>(out);
        """,
        "int32",
    ),
    dereferenced_call=Case("(*out).mutable_data<int>(place);", "int32"),
    indexed_pointer=Case("DenseTensor t; ctx.Alloc<int>(&t); out[0] = t;", "int32"),
    chained_assignment=Case("DenseTensor a, b; ctx.Alloc<int>(&a); *out = b = a;", "int32"),
    assigned_through_a_choice=Case(
        "DenseTensor a, b; ctx.Alloc<int>(&a); ctx.Alloc<bool>(&b); *out = flag ? a : b;",
        "int32 if `flag`, else bool",
    ),
    assigned_by_name=Case(
        "DenseTensor t; ctx.Alloc<int>(&t); ctx.Alloc<T>(out); out->operator=(t);",
        UnknownOr("int32"),
    ),
    reset_to_empty=Case("*out = DenseTensor();", "unwritten"),
    local_pointer_to_a_local=Case(
        """
        DenseTensor t; auto* p = &t; ctx.Alloc<T>(p); if (n) { Use(n); } ctx.Alloc<int>(p);
        *out = t;
        """,
        "int32",
    ),
    local_retyped_by_a_lambda=Case(
        """
        DenseTensor t; ctx.Alloc<T>(&t); auto f = [&] { ctx.Alloc<int>(&t); }; f(); *out = t;
        """,
        "int32",
    ),
    local_retyped_by_a_functor=Case(
        "DenseTensor t; Make make{&t}; ctx.Alloc<T>(&t); make(ctx); *out = t;",
        "int32",
        before="""
        struct Make { DenseTensor* t; void operator()(const CPUContext& c) { c.Alloc<int>(t); } };
        """,
    ),
    local_retyped_by_a_constructor=Case(
        "DenseTensor t; ctx.Alloc<T>(&t); Make make(ctx, &t); *out = t;",
        "int32",
        before="struct Make { Make(const CPUContext& c, DenseTensor* t) { c.Alloc<int>(t); } };",
    ),
    local_in_a_vector=Case(
        """
        std::vector<DenseTensor> parts(n); for (auto& t : parts) ctx.Alloc<int>(&t);
        *out = parts[0];
        """,
        "int32",
    ),
    locals_of_two_dtypes_in_a_vector=Case(
        """
        std::vector<DenseTensor> parts(2); ctx.Alloc<int>(&parts[0]); ctx.Alloc<T>(&parts[1]);
        *out = parts[0];
        """,
        UnknownOr("int32"),
    ),
    locals_of_two_dtypes_in_an_array=Case(
        """
        DenseTensor parts[2]; ctx.Alloc<int>(&parts[0]); ctx.Alloc<T>(&parts[1]); *out = parts[0];
        """,
        UnknownOr("int32"),
    ),
    vector_cleared=Case(
        """
        DenseTensor t; ctx.Alloc<T>(out); std::vector<DenseTensor*> v{out}; v.clear();
        v.push_back(&t);
        ctx.Alloc<int>(v[0]);
        """,
        UnknownOr("T"),
    ),
    vector_cleared_and_looped_over=Case(
        """
        DenseTensor t; ctx.Alloc<T>(out); std::vector<DenseTensor*> v{out}; v = {&t};
        for (auto* p : v) ctx.Alloc<int>(p);
        """,
        UnknownOr("T"),
    ),
    pushed_on_one_path=Case(
        """
        ctx.Alloc<T>(out); std::vector<DenseTensor*> v; if (flag) v.push_back(out);
        for (auto* p : v) ctx.Alloc<int>(p);
        """,
        UnknownOr("dynamic"),
    ),
    dtype_in_a_table=Case(
        """
        const DataType table[] = {DataType::INT32, DataType::INT64}; ctx.Alloc(out, table[1]);
        """,
        UnknownOr("int64"),
    ),
    dtype_in_a_field=Case(
        "Options o; o.index = DataType::INT64; ctx.Alloc(out, o.index);",
        "int64",
        before="struct Options { DataType index = DataType::INT32; };",
    ),
    field_set_by_a_helper=Case(
        "Options o; Widen(o); ctx.Alloc(out, o.index);",
        "int64",
        before="""
        struct Options { DataType index = DataType::INT32; };
        void Widen(Options& o) { o.index = DataType::INT64; }
        """,
    ),
    field_set_through_a_pointer=Case(
        "Options o; Widen(&o); ctx.Alloc(out, o.index);",
        "int64",
        before="""
        struct Options { DataType index = DataType::INT32; };
        void Widen(Options* o) { o->index = DataType::INT64; }
        """,
    ),
    attribute_set_by_a_helper=Case(
        "Widen(dtype); ctx.Alloc(out, dtype);",
        "int64",
        before="void Widen(DataType& d) { d = DataType::INT64; }",
    ),
    code_in_a_plain_int=Case(
        "int code = 2; code += 1; ctx.Alloc(out, TransToPhiDataType(code));", "int64"
    ),
    code_through_a_reference=Case(
        "int code = 2; int& r = code; r = 3; ctx.Alloc(out, TransToPhiDataType(code));", "int64"
    ),
    code_through_a_pointer=Case(
        "int code = 2; int* p = &code; *p = 3; ctx.Alloc(out, TransToPhiDataType(code));", "int64"
    ),
    code_set_in_a_branch=Case(
        "int code = 2; if (flag) code = 3; ctx.Alloc(out, TransToPhiDataType(code));",
        "int64 if `flag`, else int32",
    ),
    code_from_a_constant=Case(
        "ctx.Alloc(out, TransToPhiDataType(kCode));", "int64", before="static const int kCode = 3;"
    ),
    dtype_set_in_a_loop=Case(
        """
        DataType d = DataType::INT64; for (int i = 0; i < n; ++i) d = DataType::INT64;
        ctx.Alloc(out, d);
        """,
        UnknownOr("int64"),
    ),
    constant_of_an_unevaluated_type=Case(
        """
        const double scale = 0.5; if (scale > 0 || n) ctx.Alloc<int>(out); else ctx.Alloc<T>(out);
        """,
        UnknownOr("int32"),
    ),
    helper_ignores_its_arguments=Case(
        "if (Always(x, n)) ctx.Alloc<int>(out); else ctx.Alloc<T>(out);",
        "int32",
        before="bool Always(const DenseTensor& x, int n) { return true; }",
    ),
    optional_output_is_there=Case(
        """
        if (out == nullptr) return; if (!out) ctx.Alloc<T>(out); else ctx.Alloc<int>(out);
        """,
        "int32",
    ),
    null_passed_to_a_helper=Case(
        "Make<T>(ctx, out, nullptr);",
        "T",
        before="""
        template <typename T> void Make(const CPUContext& c, DenseTensor* a, DenseTensor* b) {
          if (b) c.Alloc<int>(a); else c.Alloc<T>(a);
        }
        """,
    ),
    output_or_scratch=Case(
        "DenseTensor scratch; auto* p = out ? out : &scratch; ctx.Alloc<int64_t>(p);", "int64"
    ),
    scratch_then_cast=Case(
        """
        DenseTensor wide; auto* p = flag ? &wide : out;
        if (flag) ctx.Alloc<int64_t>(p); else ctx.Alloc<int>(p);
        if (flag) *out = Cast<int64_t>(ctx, wide, DataType::INT32);
        """,
        "int32",
    ),
    allocated_unless_initialized=Case(
        "if (!out->initialized()) ctx.Alloc<int>(out); int* p = out->data<int>();", "int32"
    ),
    same_helper_twice=Case(
        """
        DenseTensor s, t; Make(ctx, DataType::INT32, &s); Make(ctx, DataType::BOOL, &t); *a = s;
        *b = t;
        """,
        ["int32", "bool"],
        before="void Make(const CPUContext& c, DataType d, DenseTensor* t) { c.Alloc(t, d); }",
        parameters="DenseTensor* a, DenseTensor* b",
    ),
    same_template_twice=Case(
        "Make<int>(ctx, a); Make<bool>(ctx, b);",
        ["int32", "bool"],
        before="""
        template <typename U> void Make(const CPUContext& c, DenseTensor* t) { c.Alloc<U>(t); }
        """,
        parameters="DenseTensor* a, DenseTensor* b",
    ),
    long_spellings=Case(
        """
        ctx.Alloc<long int>(a); ctx.Alloc<unsigned long long int>(b);
        ctx.Alloc<short int>(c); ctx.Alloc<std::uint16_t>(d);
        """,
        ["int64", "uint64", "int16", "uint16"],
        parameters="DenseTensor* a, DenseTensor* b, DenseTensor* c, DenseTensor* d",
    ),
    comment_inside_a_call=Case("ctx.template Alloc</* T */ int>(/* tensor= */ out);", "int32"),
    string_with_a_macro_name=Case(
        'VLOG(4) << "PADDLE_THROW return"; ctx.Alloc<int>(out);', "int32"
    ),
)
def test_statements_that_must_not_be_skipped(case):
    case.check()


@cases(
    item_of_a_pointer=Case(
        "ctx.Alloc<T>(out); int k = 0; int* p = &k; p[0] = 1; if (k) ctx.Alloc<int>(out);",
        UnknownOr("int32"),
    ),
    method_of_a_string=Case(
        'ctx.Alloc<T>(out); string s = "a"; s.append("b"); if (s == "ab") ctx.Alloc<int>(out);',
        UnknownOr("int32"),
    ),
    dtype_lent_to_code_without_source=Case(
        "auto d = DataType::BOOL; Choose(d); ctx.Alloc(out, d);",
        Unknown(),
        "void Choose(DataType&);",
    ),
    flag_lent_to_code_without_source=Case(
        "ctx.Alloc<T>(out); bool f = false; Choose(f); if (f) ctx.Alloc<int>(out);",
        Unknown(),
        "void Choose(bool& flag);",
    ),
    dtype_only_shown_to_code_without_source=Case(
        "auto d = DataType::BOOL; Show(d); ctx.Alloc(out, d);",
        "bool",
        "void Show(const DataType&);",
    ),
)
def test_a_variable_that_is_set_indirectly(case):
    case.check()
