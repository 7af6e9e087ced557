"""Helpers, overloads, functors, lambdas and other kernels."""

from tests.infer.cases import KERNELS, Case, Unknown, UnknownOr, cases, in_phi

OTHER = (
    "template <typename T, typename Context>\nvoid OtherKernel(const Context& c, DenseTensor* t)"
)
BACKENDS = {
    f"{KERNELS}/other_kernel.h": in_phi(OTHER + ";"),
    f"{KERNELS}/cpu/other_kernel.cc": in_phi(OTHER + " { c.template Alloc<int>(t); }"),
    f"{KERNELS}/gpu/other_kernel.cu": in_phi(OTHER + " { c.template Alloc<int64_t>(t); }"),
}


@cases(
    template_arguments_crossed=Case(
        "Make<int, T>(ctx, out);",
        "int32",
        before="""
        template <typename T, typename U, typename C>
        void Make(const C& c, DenseTensor* t) { c.template Alloc<T>(t); }
        """,
    ),
    default_template_argument=Case(
        "Make<T>(ctx, out);",
        "int64",
        before="""
        template <typename T, typename I = int64_t> void Make(const CPUContext& c, DenseTensor* t) {
          c.Alloc<I>(t);
        }
        """,
    ),
    deduced_from_a_value=Case(
        "Fill(ctx, static_cast<int64_t>(0), out);",
        "int64",
        before="""
        template <typename V> void Fill(const CPUContext& c, V v, DenseTensor* t) { c.Alloc<V>(t); }
        """,
    ),
    deduced_from_a_long_literal=Case(
        "Fill(ctx, 0L, out);",
        "int64",
        before="""
        template <typename V> void Fill(const CPUContext& c, V v, DenseTensor* t) { c.Alloc<V>(t); }
        """,
    ),
    deduced_from_a_float_literal=Case(
        "Fill(ctx, 1.5f, out);",
        "float32",
        before="""
        template <typename V> void Fill(const CPUContext& c, V v, DenseTensor* t) { c.Alloc<V>(t); }
        """,
    ),
    deduced_from_a_pointer=Case(
        "Like(ctx, x.data<T>(), out);",
        "T",
        before="""
        template <typename V> void Like(const CPUContext& c, const V* v, DenseTensor* t) { c.Alloc<V>(t); }
        """,
    ),
    bool_template_argument=Case(
        "Make<false>(ctx, out);",
        "int32",
        before="""
        template <bool Wide> void Make(const CPUContext& c, DenseTensor* t) {
          if (Wide) c.Alloc<int64_t>(t); else c.Alloc<int>(t);
        }
        """,
    ),
    reference_parameter=Case(
        "Make(ctx, *out);",
        "int32",
        before="""
        static inline void Make(const CPUContext& c, DenseTensor& t) { c.Alloc<int>(&t); }
        """,
    ),
    value_parameter=Case(
        "ctx.Alloc<T>(out); Make(ctx, *out);",
        "T",
        before="void Make(const CPUContext& c, DenseTensor t) { c.Alloc<int>(&t); }",
    ),
    pointer_out_parameter=Case(
        "DenseTensor* p = nullptr; Get(out, p); ctx.Alloc<int>(p);",
        "int32",
        before="void Get(DenseTensor* from, DenseTensor*& to) { to = from; }",
    ),
    overload_by_count=Case(
        "Make(ctx, out, 1);",
        "int64",
        before="""
        void Make(const CPUContext& c, DenseTensor* t) { c.Alloc<int>(t); }
        void Make(const CPUContext& c, DenseTensor* t, int) { c.Alloc<int64_t>(t); }
        """,
    ),
    overload_by_context=Case(
        "Make(ctx, out);",
        "int64",
        before="""
        void Make(const CPUContext& c, DenseTensor* t) { c.Alloc<int>(t); }
        void Make(const GPUContext& c, DenseTensor* t) { c.Alloc<int64_t>(t); }
        """,
        backend="GPU",
    ),
    overload_by_t=Case(
        "Make(ctx, T(0), out);",
        {"float32": "int32", "float64": "int64"},
        before="""
        void Make(const CPUContext& c, float, DenseTensor* t) { c.Alloc<int>(t); }
        void Make(const CPUContext& c, double, DenseTensor* t) { c.Alloc<int64_t>(t); }
        """,
    ),
    overload_shared_with_a_device_function=Case(
        """
        Make<T>(ctx, out); Make<T><<<1, 256, 0, ctx.stream()>>>(x.data<T>(), out->data<int>());
        """,
        "int32",
        before="""
        template <typename T> __global__ void Make(const T* x, int* y) { y[0] = x[0]; }
        template <typename T> void Make(const GPUContext& c, DenseTensor* t) { c.Alloc<int>(t); }
        """,
        backend="GPU",
    ),
    specialised_function=Case(
        "Make<T>(ctx, out);",
        {"float32": "T", "float64": "int64"},
        before="""
        template <typename T> void Make(const CPUContext& c, DenseTensor* t) { c.Alloc<T>(t); }
        template <> void Make<double>(const CPUContext& c, DenseTensor* t) { c.Alloc<int64_t>(t); }
        """,
    ),
    variadic=Case(
        "Forward(ctx, out);",
        "int32",
        before="""
        void Make(const CPUContext& c, DenseTensor* t) { c.Alloc<int>(t); }
        template <typename... A> void Forward(A&&... a) { Make(std::forward<A>(a)...); }
        """,
    ),
    recursion_that_ends=Case(
        "Down(ctx, 3, out);",
        UnknownOr("int32"),
        before="""
        void Down(const CPUContext& c, int k, DenseTensor* t) {
          if (k == 0) { c.Alloc<int>(t); return; }
          Down(c, k - 1, t);
        }
        """,
    ),
    anonymous_namespace=Case(
        "Make(ctx, out);",
        "int32",
        before="""
        namespace { void Make(const CPUContext& c, DenseTensor* t) { c.Alloc<int>(t); } }
        """,
    ),
    own_function_named_like_a_primitive=Case(
        "ctx.Alloc<T>(out); move(out);",
        "int32",
        before="void move(DenseTensor* t) { t->set_type(DataType::INT32); }",
    ),
    function_pointer=Case(
        "auto* f = &Make<int>; f(ctx, out);",
        "int32",
        before="""
        template <typename U> void Make(const CPUContext& c, DenseTensor* t) { c.Alloc<U>(t); }
        """,
    ),
    spelled_function_pointer=Case(
        """
        void (*f)(const CPUContext&, DenseTensor*) = flag ? Make<int> : Make<int64_t>;
        (*f)(ctx, out);
        """,
        UnknownOr("int32 if `flag`, else int64"),
        before="""
        template <typename U> void Make(const CPUContext& c, DenseTensor* t) { c.Alloc<U>(t); }
        """,
    ),
    parse_error=Case(
        """
        ctx.Alloc<T>(out);
        Make(ctx @ out);
        """,
        Unknown("parsed", "@"),
    ),
)
def test_functions(case):
    case.check()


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
        Unknown(),
        before="void Make(const CPUContext& c, DenseTensor* t) { c.Alloc<int>(t); }",
    ),
)
def test_lambdas(case):
    case.check()


@cases(
    temporary_functor=Case(
        "Make<Context, int>()(ctx, out);",
        "int32",
        before="""
        template <typename C, typename U> struct Make {
          void operator()(const C& c, DenseTensor* t) const { c.template Alloc<U>(t); }
        };
        """,
    ),
    construction_that_looks_like_a_prototype=Case(
        "Make<int> make(ctx, out); make();",
        "int32",
        before="""
        template <typename U> class Make {
         public:
          Make(const CPUContext& c, DenseTensor* t) : c_(c), t_{t} {}
          void operator()() { this->c_.template Alloc<U>(t_); }
         private:
          const CPUContext& c_; DenseTensor* t_;
        };
        """,
    ),
    constructor_body=Case(
        "Make make(ctx, out);",
        "int32",
        before="struct Make { Make(const CPUContext& c, DenseTensor* t) { c.Alloc<int>(t); } };",
    ),
    parameter_named_like_a_field=Case(
        "Make make(out); make.Run(ctx);",
        "int32",
        before="""
        struct Make {
          explicit Make(DenseTensor* t) { this->t = t; }
          void Run(const CPUContext& c) { c.Alloc<int>(t); }
          DenseTensor* t;
        };
        """,
    ),
    reference_field=Case(
        "Make make(*out); make.Run(ctx);",
        "int32",
        before="""
        struct Make {
          Make(DenseTensor& t) : t_(t) {}
          void Run(const CPUContext& c) { c.Alloc<int>(&t_); }
          DenseTensor& t_;
        };
        """,
    ),
    setter=Case(
        "Make make; make.Widen(); make.Run(ctx, out);",
        "int64",
        before="""
        struct Make {
          void Widen() { d = DataType::INT64; }
          void Run(const CPUContext& c, DenseTensor* t) { c.Alloc(t, d); }
          DataType d = DataType::INT32;
        };
        """,
    ),
    setter_through_another_method=Case(
        "Make make; make.Prepare(); make.Run(ctx, out);",
        "int64",
        before="""
        struct Make {
          void Prepare() { Widen(); }
          void Widen() { this->d = DataType::INT64; }
          void Run(const CPUContext& c, DenseTensor* t) { c.Alloc(t, d); }
          DataType d = DataType::INT32;
        };
        """,
    ),
    static_method=Case(
        "Make<T>::template Run<int>(ctx, out);",
        "int32",
        before="""
        template <typename T> struct Make {
          template <typename U> static void Run(const CPUContext& c, DenseTensor* t) { c.Alloc<U>(t); }
        };
        """,
    ),
    inherited_member_template=Case(
        "Handler<T> handler(ctx); handler.template Acquire<int64_t>(out);",
        "int64",
        before="""
        template <typename T> struct Base {
          explicit Base(const CPUContext& c) : c_(c) {}
          template <typename U = T> void Acquire(DenseTensor* t) { c_.template Alloc<U>(t); }
          const CPUContext& c_;
        };
        template <typename T> struct Handler : public Base<T> {
          explicit Handler(const CPUContext& c) : Base<T>(c) {}
        };
        """,
    ),
    virtual_method=Case(
        "Wide wide; Base* base = &wide; base->Run(ctx, out);",
        "int64",
        before="""
        struct Base {
          void Run(const CPUContext& c, DenseTensor* t) { Make(c, t); }
          virtual void Make(const CPUContext& c, DenseTensor* t) { c.Alloc<int>(t); }
        };
        struct Wide : Base {
          void Make(const CPUContext& c, DenseTensor* t) override { c.Alloc<int64_t>(t); }
        };
        """,
    ),
    template_template_argument=Case(
        "Apply<Make, int>(ctx, out);",
        "int32",
        before="""
        template <typename U> struct Make {
          void operator()(const CPUContext& c, DenseTensor* t) { c.Alloc<U>(t); }
        };
        template <template <typename> class F, typename U>
        void Apply(const CPUContext& c, DenseTensor* t) { F<U> f; f(c, t); }
        """,
    ),
    method_defined_in_another_file=Case(
        "funcs::Make<Context, T> make; make(ctx, out);",
        "int64",
        files={
            f"{KERNELS}/funcs/make.h": in_phi("""
            namespace funcs {
            template <typename C, typename T> struct Make { void operator()(const C& c, DenseTensor* t); };
            }
            """),
            f"{KERNELS}/funcs/make.cc": """
            #include "paddle/phi/kernels/funcs/make.h"
            namespace phi { namespace funcs {
            template <typename C, typename T>
            void Make<C, T>::operator()(const C& c, DenseTensor* t) { c.template Alloc<int64_t>(t); }
            template struct Make<CPUContext, float>;
            } }
            """,
        },
    ),
    local_functor=Case(
        """
        struct Make { void operator()(const Context& c, DenseTensor* t) { c.template Alloc<int>(t); } };
        Make()(ctx, out);
        """,
        "int32",
    ),
)
def test_classes(case):
    case.check()


@cases(
    cpu=Case("OtherKernel<T, Context>(ctx, out);", "int32", files=BACKENDS),
    gpu=Case("phi::OtherKernel<T>(ctx, out);", "int64", files=BACKENDS, backend="GPU"),
    not_on_this_backend=Case(
        "OtherKernel<T, Context>(ctx, out);", Unknown("OtherKernel"), files=BACKENDS, backend="XPU"
    ),
    cpu_from_gpu=Case(
        "CPUContext cpu; OtherKernel<T, CPUContext>(cpu, out);",
        "int32",
        files=BACKENDS,
        backend="GPU",
    ),
    without_its_header=Case(
        "OtherKernel<T, Context>(ctx, out);",
        "int32",
        files={path: text for path, text in BACKENDS.items() if not path.endswith(".h")},
    ),
)
def test_other_kernels(case):
    case.check()


@cases(
    functor_holds_a_dtype=Case(
        "Make make{dtype}; make(ctx, out);",
        "attribute `dtype`",
        before="""
        struct Make { DataType d; void operator()(const CPUContext& c, DenseTensor* t) { c.Alloc(t, d); } };
        """,
    ),
    functor_made_on_the_heap=Case(
        "auto p = std::make_unique<Make>(out); p->Run(ctx);",
        "int32",
        before="""
        struct Make {
          explicit Make(DenseTensor* t) : t_(t) {}
          void Run(const CPUContext& c) { c.Alloc<int>(t_); }
          DenseTensor* t_;
        };
        """,
    ),
    builder=Case(
        "Make().To(out).Run(ctx);",
        "int32",
        before="""
        struct Make {
          Make& To(DenseTensor* t) { t_ = t; return *this; }
          void Run(const CPUContext& c) { c.Alloc<int>(t_); }
          DenseTensor* t_ = nullptr;
        };
        """,
    ),
    getter=Case(
        "Holder h(out); ctx.Alloc<int>(h.get());",
        "int32",
        before="""
        class Holder { DenseTensor* t_; public: Holder(DenseTensor* t) : t_(t) {} auto get() { return t_; } };
        """,
    ),
    operator_arrow=Case(
        "Holder h{out}; h->set_type(DataType::INT32);",
        UnknownOr("int32"),
        before="struct Holder { DenseTensor* t; DenseTensor* operator->() { return t; } };",
    ),
    operator_star=Case(
        "Holder h{out}; ctx.Alloc<int>(&*h);",
        UnknownOr("int32"),
        before="struct Holder { DenseTensor* t; DenseTensor& operator*() { return *t; } };",
    ),
    operator_index=Case(
        "Holder h{out}; ctx.Alloc<int>(h[0]);",
        UnknownOr("int32"),
        before="struct Holder { DenseTensor* t; DenseTensor* operator[](int) { return t; } };",
    ),
    conversion=Case(
        "Holder h{out}; ctx.Alloc<int>(h);",
        UnknownOr("int32"),
        before="struct Holder { DenseTensor* t; operator DenseTensor*() { return t; } };",
    ),
    stream_operator=Case(
        "ctx.Alloc<T>(out); Sink sink; sink << out;",
        UnknownOr("int32"),
        before="""
        struct Sink { void operator<<(DenseTensor* t) { t->set_type(DataType::INT32); } };
        """,
    ),
    nested_structs=Case(
        "Outer o{{out}}; ctx.Alloc<int>(o.inner.t);",
        "int32",
        before="""
        struct Inner { DenseTensor* t; };
        struct Outer { Inner inner; };
        """,
    ),
    braces_as_an_argument=Case(
        "Make(ctx, {out});",
        "int32",
        before="""
        struct Args { DenseTensor* t; };
        void Make(const CPUContext& c, const Args& a) { c.Alloc<int>(a.t); }
        """,
    ),
    returned_struct=Case(
        "auto a = Pack(out); ctx.Alloc<int>(a.t);",
        "int32",
        before="""
        struct Args { DenseTensor* t; };
        Args Pack(DenseTensor* t) { return {t}; }
        """,
    ),
    crtp=Case(
        "Make make; make.Run(ctx, out);",
        "int32",
        before="""
        template <typename D> struct Base {
          void Run(const CPUContext& c, DenseTensor* t) { static_cast<D*>(this)->Do(c, t); }
        };
        struct Make : Base<Make> { void Do(const CPUContext& c, DenseTensor* t) { c.Alloc<int>(t); } };
        """,
    ),
    method_pointer=Case(
        "Make make; auto f = &Make::Do; (make.*f)(ctx, out);",
        UnknownOr("int32"),
        before="""
        struct Make { void Do(const CPUContext& c, DenseTensor* t) { c.Alloc<int>(t); } };
        """,
    ),
    const_cast_in_a_helper=Case(
        "ctx.Alloc<T>(out); Sneak(ctx, *out);",
        UnknownOr("int32"),
        before="""
        void Sneak(const CPUContext& c, const DenseTensor& t) { c.Alloc<int>(const_cast<DenseTensor*>(&t)); }
        """,
    ),
    table_of_functions=Case(
        """
        std::map<int, std::function<void()>> table; table[0] = [&] { ctx.Alloc<int>(out); }; table[n]();
        """,
        UnknownOr("int32"),
    ),
    reference_wrapper=Case(
        "std::reference_wrapper<DenseTensor> r = *out; ctx.Alloc<int>(&r.get());",
        UnknownOr("int32"),
    ),
    smart_pointer_around_the_output=Case(
        """
        std::shared_ptr<DenseTensor> p(out, [](DenseTensor*) {}); ctx.Alloc<int>(p.get());
        """,
        "int32",
    ),
    pointer_typedef=Case(
        "Make(ctx, out);",
        "int32",
        before="""
        typedef DenseTensor* Ptr;
        void Make(const CPUContext& c, const Ptr t) { Ptr p = t; c.Alloc<int>(p); }
        """,
    ),
    reference_typedef=Case(
        "Ref r = *out; ctx.Alloc<int>(&r);", "int32", before="using Ref = DenseTensor&;"
    ),
    template_parameter_as_pointer=Case(
        "Make(ctx, out);",
        "int32",
        before="""
        template <typename OutT> void Make(const CPUContext& c, OutT t) { OutT p(t); c.Alloc<int>(p); }
        """,
    ),
)
def test_objects_that_carry_an_output(case):
    case.check()
