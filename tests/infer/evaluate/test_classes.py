"""Functors, handlers and other objects that hold or are given an output."""

from tests.infer.cases import KERNELS, Case, UnknownOr, cases, in_phi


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
          template <typename U>
          static void Run(const CPUContext& c, DenseTensor* t) { c.Alloc<U>(t); }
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
            template <typename C, typename T>
            struct Make { void operator()(const C& c, DenseTensor* t); };
            }
            """),
            f"{KERNELS}/funcs/make.cc": """
            #include "paddle/phi/kernels/funcs/make.h"
            namespace phi { namespace funcs {
            template <typename C, typename T>
            void Make<C, T>::operator()(const C& c, DenseTensor* t) {
              c.template Alloc<int64_t>(t);
            }
            template struct Make<CPUContext, float>;
            } }
            """,
        },
    ),
    local_functor=Case(
        """
        struct Make {
          void operator()(const Context& c, DenseTensor* t) { c.template Alloc<int>(t); }
        };
        Make()(ctx, out);
        """,
        "int32",
    ),
)
def test_classes(case):
    case.check()


@cases(
    functor_holds_a_dtype=Case(
        "Make make{dtype}; make(ctx, out);",
        "attribute `dtype`",
        before="""
        struct Make {
          DataType d; void operator()(const CPUContext& c, DenseTensor* t) { c.Alloc(t, d); }
        };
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
        class Holder {
          DenseTensor* t_; public: Holder(DenseTensor* t) : t_(t) {} auto get() { return t_; }
        };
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
        struct Make : Base<Make> {
          void Do(const CPUContext& c, DenseTensor* t) { c.Alloc<int>(t); }
        };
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
        void Sneak(const CPUContext& c, const DenseTensor& t) {
          c.Alloc<int>(const_cast<DenseTensor*>(&t));
        }
        """,
    ),
    table_of_functions=Case(
        """
        std::map<int, std::function<void()>> table; table[0] = [&] { ctx.Alloc<int>(out); };
        table[n]();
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
        template <typename OutT>
        void Make(const CPUContext& c, OutT t) { OutT p(t); c.Alloc<int>(p); }
        """,
    ),
)
def test_objects_that_carry_an_output(case):
    case.check()
