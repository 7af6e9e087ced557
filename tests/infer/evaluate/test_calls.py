"""Helpers, overloads and other kernels."""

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
        template <typename V>
        void Like(const CPUContext& c, const V* v, DenseTensor* t) { c.Alloc<V>(t); }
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
    own_function_named_alloc=Case(
        "Pool pool; pool.Alloc<T>(out);",
        "int32",
        before="""
        struct Pool { template <class T> void Alloc(DenseTensor* t) { t->mutable_data<int>(p); } };
        """,
    ),
    own_function_named_copy=Case(
        "Copy(ctx, x, out);",
        "int32",
        before="""
        void Copy(const CPUContext& c, const DenseTensor& x, DenseTensor* t) { c.Alloc<int>(t); }
        """,
    ),
    overload_by_const=Case(
        "ctx.Alloc<T>(out); Make(out);",
        "int32",
        before="""
        void Make(const DenseTensor* t) {}
        void Make(DenseTensor* t) { t->set_type(DataType::INT32); }
        """,
    ),
    dtype_as_a_template_argument=Case(
        "Make<DataType::INT32>(ctx, out);",
        "int32",
        before="""
        template <DataType D> void Make(const CPUContext& c, DenseTensor* t) { c.Alloc(t, D); }
        """,
    ),
    pack_taken_apart=Case(
        "All(ctx, out);",
        "int32",
        before="""
        void All(const CPUContext& c) {}
        template <class H, class... A>
        void All(const CPUContext& c, H h, A... a) { c.Alloc<int>(h); All(c, a...); }
        """,
    ),
)
def test_namesakes_and_constants(case):
    case.check()
