"""Other names for an output: pointers, references, fields and containers."""

from tests.infer.cases import Case, Unknown, UnknownOr, cases

TWO = "const DenseTensor& x, bool flag, int n, DenseTensor* out, DenseTensor* index"


@cases(
    pointer=Case("auto* p = out; ctx.template Alloc<int64_t>(p);", "int64"),
    reference=Case("DenseTensor& r = *out; ctx.template Alloc<int>(&r);", "int32"),
    auto_reference=Case("auto& r = *out; auto&& s = r; ctx.HostAlloc<int>(&s);", "int32"),
    copy_is_no_alias=Case("ctx.Alloc<T>(out); DenseTensor c = *out; ctx.Alloc<int>(&c);", "T"),
    auto_copy_is_no_alias=Case("ctx.Alloc<T>(out); auto c(*out); ctx.Alloc<int>(&c);", "T"),
    reassigned=Case(
        "ctx.Alloc<T>(out); DenseTensor t; auto* p = out; p = &t; ctx.Alloc<int>(p);", "T"
    ),
    parameter_reassigned=Case(
        "ctx.Alloc<T>(out); DenseTensor t; out = &t; ctx.Alloc<int>(out);", "T"
    ),
    assigned_later=Case("DenseTensor* p; p = out; ctx.Alloc<bool>(p);", "bool"),
    null_at_first=Case(
        "DenseTensor* p = nullptr; if (flag) p = out; if (p) ctx.Alloc<bool>(p);", "bool"
    ),
    several_declarators=Case(
        "DenseTensor t, *p = out, *q = &t; ctx.Alloc<int>(p); ctx.Alloc<T>(q);", "int32"
    ),
    pointer_to_pointer=Case(
        "DenseTensor t; DenseTensor* p = &t; auto** q = &p; *q = out; ctx.Alloc<int>(p);", "int32"
    ),
    reference_to_pointer=Case(
        "DenseTensor* p = nullptr; DenseTensor*& q = p; q = out; ctx.Alloc<int>(p);", "int32"
    ),
    const_cast_=Case(
        "const DenseTensor* p = out; ctx.Alloc<int>(const_cast<DenseTensor*>(p));", "int32"
    ),
    c_cast=Case("const DenseTensor* p = out; ctx.Alloc<int>((DenseTensor*)p);", "int32"),
    through_void=Case("void* p = out; ctx.Alloc<int>(static_cast<DenseTensor*>(p));", "int32"),
    const_pointer=Case("DenseTensor* const p = out; ctx.Alloc<int>(p);", "int32"),
    const_auto_pointer=Case(
        "const auto p = out; Make(ctx, p);",
        "int32",
        before="""
        template <typename C> void Make(const C& c, DenseTensor* t) { c.template Alloc<int>(t); }
        """,
    ),
    const_reference_to_pointer=Case(
        "Make(ctx, out);",
        "int32",
        before="""
        template <class C, class P> void Make(const C& c, const P& t) { c.template Alloc<int>(t); }
        """,
    ),
    address_of=Case("ctx.Alloc<int>(std::addressof(*out));", "int32"),
    chained_resize=Case("out->Resize({n}).mutable_data<int>(ctx.GetPlace());", "int32"),
    context_alias=Case("auto& c = ctx; const auto* p = &c; p->template Alloc<int>(out);", "int32"),
    returned_pointer=Case(
        "ctx.Alloc<int>(Same(out));",
        "int32",
        before="DenseTensor* Same(DenseTensor* t) { return t; }",
    ),
    returned_reference=Case(
        "ctx.Alloc<int>(&Same(*out));",
        "int32",
        before="DenseTensor& Same(DenseTensor& t) { return t; }",
    ),
    shadowed=Case(
        """
        ctx.Alloc<T>(out); { DenseTensor t; DenseTensor* out = &t; ctx.Alloc<int>(out); }
        """,
        "T",
    ),
    shadow_ends=Case("{ DenseTensor out; ctx.Alloc<T>(&out); } ctx.Alloc<int>(out);", "int32"),
    shadowed_type=Case("{ using T = int; ctx.template Alloc<T>(out); }", "int32"),
)
def test_pointers_and_references(case):
    case.check()


@cases(
    swapped=Case(
        "std::swap(out, index); ctx.Alloc<T>(out); ctx.Alloc<int64_t>(index);",
        ["int64", "T"],
        parameters=TWO,
    ),
    swapped_by_hand=Case(
        """
        auto* t = out; out = index; index = t; ctx.Alloc<T>(out); ctx.Alloc<int64_t>(index);
        """,
        ["int64", "T"],
        parameters=TWO,
    ),
    contents_swapped=Case(
        "ctx.Alloc<T>(out); ctx.Alloc<int64_t>(index); std::swap(*out, *index);",
        ["int64", "T"],
        parameters=TWO,
    ),
    chosen=Case("ctx.Alloc<int>(flag ? out : index);", ["int32", "int32"], parameters=TWO),
    crossed_arguments=Case(
        "Both<T>(ctx, index, out);",
        ["int64", "T"],
        before="""
        template <typename T, typename C>
        void Both(const C& c, DenseTensor* out, DenseTensor* index) {
          c.template Alloc<T>(out); c.template Alloc<int64_t>(index);
        }
        """,
        parameters=TWO,
    ),
    braced_range=Case(
        "for (auto* t : {out, index}) ctx.Alloc<int>(t);", ["int32", "int32"], parameters=TWO
    ),
    array=Case(
        """
        DenseTensor* all[] = {out, index}; ctx.Alloc<T>(all[0]); ctx.Alloc<int>(all[1]);
        """,
        ["T", "int32"],
        parameters=TWO,
    ),
    array_filled_later=Case(
        """
        DenseTensor* all[2]; all[0] = out; all[1] = index;
        ctx.Alloc<T>(all[0]); ctx.Alloc<int>(all[1]);
        """,
        UnknownOr(["T", "int32"]),
        parameters=TWO,
    ),
    vector_by_index=Case(
        """
        std::vector<DenseTensor*> v{out, index}; ctx.Alloc<T>(v[0]); ctx.Alloc<int>(v.back());
        """,
        ["T", "int32"],
        parameters=TWO,
    ),
    vector_pushed=Case(
        """
        std::vector<DenseTensor*> v; v.push_back(out); v.push_back(index);
        ctx.Alloc<T>(v[0]); ctx.Alloc<int>(v[1]);
        """,
        UnknownOr(["T", "int32"]),
        parameters=TWO,
    ),
    counted_loop_overrides=Case(
        """
        ctx.Alloc<T>(out); ctx.Alloc<T>(index);
        DenseTensor* all[] = {out, index};
        for (int i = 0; i < 2; ++i) ctx.Alloc<int>(all[i]);
        """,
        ["int32", "int32"],
        parameters=TWO,
    ),
    pair=Case(
        """
        auto p = std::make_pair(out, index); ctx.Alloc<T>(p.first); ctx.Alloc<int>(p.second);
        """,
        ["T", "int32"],
        parameters=TWO,
    ),
    tuple=Case(
        """
        auto p = std::make_tuple(out, index);
        ctx.Alloc<T>(std::get<0>(p)); ctx.Alloc<int>(std::get<1>(p));
        """,
        ["T", "int32"],
        parameters=TWO,
    ),
    structured_binding=Case(
        "auto [a, b] = std::make_pair(out, index); ctx.Alloc<T>(a); ctx.Alloc<int>(b);",
        UnknownOr(["T", "int32"]),
        parameters=TWO,
    ),
    tie=Case(
        """
        DenseTensor a, b; ctx.Alloc<T>(&a); ctx.Alloc<int>(&b);
        std::tie(*out, *index) = std::make_tuple(a, b);
        """,
        ["T", "int32"],
        parameters=TWO,
    ),
    loop_moves_the_pointer=Case(
        "auto* p = out; for (int i = 0; i < n; ++i) { ctx.Alloc<int>(p); p = index; }",
        ["int32", "int32"],
        parameters=TWO,
    ),
    struct_of_pointers=Case(
        "Outs o{out, index}; ctx.Alloc<T>(o.a); ctx.Alloc<int>(o.b);",
        ["T", "int32"],
        before="struct Outs { DenseTensor* a; DenseTensor* b; };",
        parameters=TWO,
    ),
    fields_in_one_declaration=Case(
        "Outs o = {out, index}; ctx.Alloc<T>(o.a); ctx.Alloc<int>(o.b);",
        ["T", "int32"],
        before="struct Outs { DenseTensor *a, *b; };",
        parameters=TWO,
    ),
    struct_filled_later=Case(
        "Outs o; o.a = out; o.b = index; Fill<T>(ctx, o);",
        ["T", "int32"],
        before="""
        struct Outs { DenseTensor* a = nullptr; DenseTensor* b = nullptr; };
        template <typename T, typename C>
        void Fill(const C& c, const Outs& o) {
          c.template Alloc<T>(o.a); c.template Alloc<int>(o.b);
        }
        """,
        parameters=TWO,
    ),
    struct_copied=Case(
        "One a{out}; One b = a; b.t = index; ctx.Alloc<T>(a.t); ctx.Alloc<int>(b.t);",
        ["T", "int32"],
        before="struct One { DenseTensor* t; };",
        parameters=TWO,
    ),
    designated=Case(
        "Outs o{.a = out, .b = index}; ctx.Alloc<T>(o.a); ctx.Alloc<int>(o.b);",
        UnknownOr(["T", "int32"]),
        before="struct Outs { DenseTensor* a; DenseTensor* b; };",
        parameters=TWO,
    ),
    local_struct=Case(
        """
        struct Outs { DenseTensor* a; DenseTensor* b; };
        Outs o{out, index}; ctx.Alloc<T>(o.a); ctx.Alloc<int>(o.b);
        """,
        ["T", "int32"],
        parameters=TWO,
    ),
)
def test_two_outputs(case):
    case.check()


@cases(
    into_a_global=Case(
        """
        ctx.Alloc<T>(out);
        g_out = out;
        Later(ctx);
        """,
        Unknown("stored", "g_out = out"),
        before="""
        DenseTensor* g_out;
        template <typename C> void Later(const C& c) { c.template Alloc<int>(g_out); }
        """,
    ),
    into_a_map=Case(
        "std::map<int, DenseTensor*> all; all[0] = out; ctx.Alloc<int>(all[0]);", "int32"
    ),
    into_unseen_code=Case(
        """
        ctx.Alloc<T>(out);
        Mystery(ctx, x, out);
        """,
        Unknown("`Mystery`, whose source can't be found", "Mystery"),
    ),
    into_an_unseen_class=Case("Mystery<T> f(out); f.Run();", Unknown("Mystery")),
    into_an_unseen_method_of_the_context=Case(
        "ctx.template Allocate<int>(out);", Unknown("Allocate")
    ),
    but_is_allocated_afterwards=Case("Mystery(out); ctx.Alloc<int>(out);", "int32"),
    only_as_a_data_pointer=Case(
        "Mystery(ctx.Alloc<int>(out), out->numel(), out->dims());", "int32"
    ),
    only_as_const=Case(
        "ctx.Alloc<int>(out); Look(*out);", "int32", before="void Look(const DenseTensor& t);"
    ),
)
def test_an_output_that_escapes(case):
    case.check()


@cases(
    pointer_arithmetic=Case("auto* p = out + 0; ctx.Alloc<int>(p);", "int32"),
    list=Case(
        """
        std::list<DenseTensor*> all; all.push_back(out); for (auto* t : all) ctx.Alloc<int>(t);
        """,
        UnknownOr("int32"),
    ),
    optional_pointer=Case(
        "std::optional<DenseTensor*> p = out; ctx.Alloc<int>(*p);", UnknownOr("int32")
    ),
    static_member=Case(
        "Last::tensor = out; ctx.Alloc<int>(Last::tensor);",
        UnknownOr("int32"),
        before="struct Last { static DenseTensor* tensor; };",
    ),
    result_of_unseen_code=Case("auto* p = Mystery(out); ctx.Alloc<int>(p);", Unknown("Mystery")),
)
def test_less_usual_holders(case):
    case.check()
