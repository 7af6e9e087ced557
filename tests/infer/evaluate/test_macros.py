"""Kernels and allocations that the preprocessor produces or chooses."""

from tests.infer.cases import KERNELS, Case, Unknown, cases, in_phi


@cases(
    allocation=Case(
        "ALLOC(int, out);",
        "int32",
        before="#define ALLOC(type, tensor) ctx.template Alloc<type>(tensor)",
    ),
    names_the_output_itself=Case(
        "ALLOC_OUT;", "int32", before="#define ALLOC_OUT ctx.template Alloc<int>(out)"
    ),
    pasted=Case(
        "ALLOC(64);", "int64", before="#define ALLOC(bits) ctx.template Alloc<int##bits##_t>(out)"
    ),
    type_name=Case("ctx.Alloc<INDEX>(out);", "int64", before="#define INDEX int64_t"),
    nested=Case(
        "OUTER(INDEX)",
        "int64",
        before="""
        #define INDEX int64_t
        #define INNER(type, ...) ctx.template Alloc<type>(__VA_ARGS__);
        #define OUTER(type) do { INNER(type, out) } while (0);
        """,
    ),
    redefined=Case(
        "Late(ctx, out);",
        "int64",
        before="""
        #define INDEX int
        void Early(const CPUContext& c, DenseTensor* t) { c.Alloc<INDEX>(t); }
        #undef INDEX
        #define INDEX int64_t
        void Late(const CPUContext& c, DenseTensor* t) { c.Alloc<INDEX>(t); }
        #undef INDEX
        #define INDEX bool
        """,
    ),
    undefined_again=Case(
        "Make(ctx, out);",
        "int32",
        before="""
        #define Make(c, t) c.template Alloc<bool>(t)
        #undef Make
        void Make(const CPUContext& c, DenseTensor* t) { c.Alloc<int>(t); }
        """,
    ),
    local_to_the_function=Case(
        r"""
        #define CASE(name, type)           \
          case DataType::name:             \
            ctx.template Alloc<type>(out); \
            break;
        switch (dtype) {
          CASE(INT32, int)
          CASE(INT64, int64_t)
          default: PADDLE_THROW("no");
        }
        #undef CASE
        """,
        "attribute `dtype`",
    ),
    x_macro=Case(
        """
        #define TYPES(_) _(int, INT32) _(bool, BOOL) _(float, FLOAT32)
        #define TRY(type, name) if (dtype == DataType::name) { ctx.Alloc<type>(out); return; }
        TYPES(TRY)
        PADDLE_THROW("no");
        """,
        "attribute `dtype`",
    ),
    from_a_header=Case(
        "ALLOC(out);",
        "int32",
        files={f"{KERNELS}/alloc.h": in_phi("#define ALLOC(t) ctx.template Alloc<int>(t)")},
    ),
    header_macro_that_uses_the_files_own=Case(
        "Make(ctx, out);",
        "int64",
        before="""
        #define INDEX int64_t
        MAKE
        """,
        files={
            f"{KERNELS}/alloc.h": in_phi("""
            #define MAKE void Make(const CPUContext& c, DenseTensor* t) { c.Alloc<INDEX>(t); }
            """)
        },
    ),
    type_with_a_comma=Case(
        "ALLOC(Second<int, dtype::complex<float>>);",
        "complex64",
        before="""
        template <typename A, typename B> using Second = B;
        #define ALLOC(...) ctx.template Alloc<__VA_ARGS__>(out)
        """,
    ),
    own_dispatch_macro=Case(
        "MY_DISPATCH(dtype, [&] { ctx.template Alloc<index_t>(out); });",
        "attribute `dtype`",
        before=r"""
        #define MY_DISPATCH(d, ...)                                                   \
          [&] {                                                                       \
            if (d == DataType::INT32) { using index_t = int; return __VA_ARGS__(); }  \
            if (d == DataType::BOOL) { using index_t = bool; return __VA_ARGS__(); }  \
            PADDLE_THROW("no");                                                       \
          }()
        """,
    ),
    unseen_statement_macro=Case(
        """
        TRACE_SCOPE("probe")
        ctx.template Alloc<int>(out);
        """,
        "int32",
    ),
    unseen_loop_macro=Case(
        """
        FOR_EACH_ROW(i, n) {
          ctx.template Alloc<int>(out);
        }
        """,
        "int32",
    ),
    unseen_macro_takes_the_output=Case(
        """
        ctx.Alloc<T>(out);
        FILL(int, out);
        """,
        Unknown("FILL", "FILL"),
    ),
    attribute_word=Case(
        "ctx.Alloc<int>(out);",
        "int32",
        parameters="const DenseTensor& x UNUSED, DenseTensor* out UNUSED",
    ),
    defines_the_kernel=Case(
        "",
        "bool",
        source=r"""
        namespace phi {
        #define DEFINE(name, type)                                          \
          template <typename T, typename Context>                           \
          void name##Kernel(const Context& ctx, DenseTensor* out) {         \
            ctx.template Alloc<type>(out);                                  \
          }
        DEFINE(Other, T)
        DEFINE(Probe, bool)
        #undef DEFINE
        }
        #define REGISTER(a, A) PD_REGISTER_KERNEL(a, CPU, ALL_LAYOUT, phi::A##Kernel, float) {}
        REGISTER(probe, Probe)
        """,
    ),
)
def test_macros(case):
    case.check()


@cases(
    arms_agree=Case(
        """
        #ifdef WITH_FAST
        ctx.Alloc<int>(out);
        #else
        ctx.HostAlloc<int>(out);
        #endif
        """,
        "int32",
    ),
    arms_start_with_an_else=Case(
        """
        if (flag) {
          ctx.Alloc<int>(out);
        #ifdef WITH_FAST
        } else {
          ctx.HostAlloc<int>(out);
        #else
        } else {
          ctx.Alloc<int32_t>(out);
        #endif
        }
        """,
        "int32",
    ),
    arms_disagree=Case(
        """
        #ifdef WITH_FAST
        ctx.Alloc<int>(out);
        #else
        ctx.Alloc<int64_t>(out);
        #endif
        """,
        Unknown("WITH_FAST"),
    ),
    one_arm_throws=Case(
        """
        #if defined(WITH_FAST) && VERSION >= 11
        ctx.Alloc<int>(out);
        #else
        PADDLE_THROW("no");
        #endif
        """,
        "int32",
    ),
    disabled=Case(
        """
        ctx.Alloc<T>(out);
        #if 0
        it's not even C++ { ctx.Alloc<int>(out);
        #endif
        """,
        "T",
    ),
    settled_by_the_files_own_define=Case(
        """
        #if WIDE
        ctx.Alloc<int64_t>(out);
        #else
        ctx.Alloc<int>(out);
        #endif
        """,
        "int32",
        before="#define WIDE 0",
    ),
    settled_by_the_backend=Case(
        """
        #if defined(__NVCC__) || defined(__HIPCC__)
        ctx.Alloc<int>(out);
        #else
        ctx.Alloc<T>(out);
        #endif
        """,
        "int32",
        backend="GPU",
    ),
    cuts_a_statement=Case(
        """
        #ifdef WITH_FAST
        if (flag && n > 1) {
        #else
        if (flag) {
        #endif
          ctx.Alloc<int>(out);
        }
        """,
        "int32",
    ),
    cuts_an_argument_list=Case(
        """
        ctx.Alloc(out,
        #ifdef WITH_FAST
                  DataType::INT32
        #else
                  DataType::INT64
        #endif
        );
        """,
        Unknown("WITH_FAST"),
    ),
    chooses_an_alias=Case(
        "ctx.Alloc<Index>(out);",
        Unknown("WITH_FAST"),
        before="""
        #ifdef WITH_FAST
        using Index = int;
        #else
        using Index = int64_t;
        #endif
        """,
    ),
    chooses_a_macro=Case(
        "ctx.Alloc<INDEX>(out);",
        Unknown("WITH_FAST"),
        before="""
        #ifdef WITH_FAST
        #define INDEX int
        #else
        #define INDEX int64_t
        #endif
        """,
    ),
    chooses_a_helper=Case(
        "Make(ctx, out);",
        Unknown("WITH_FAST"),
        before="""
        #ifdef WITH_FAST
        void Make(const CPUContext& c, DenseTensor* t) { c.Alloc<int>(t); }
        #else
        void Make(const CPUContext& c, DenseTensor* t) { c.Alloc<bool>(t); }
        #endif
        """,
    ),
    settled_by_the_registration=Case(
        "",
        "int32",
        source="""
        template <typename T, typename Context>
        void ProbeKernel(const Context& ctx, phi::DenseTensor* out) {
        #ifdef WITH_FAST
          ctx.template Alloc<int>(out);
        #else
          ctx.template Alloc<T>(out);
        #endif
        }
        #ifdef WITH_FAST
        PD_REGISTER_KERNEL(probe, CPU, ALL_LAYOUT, ProbeKernel, float) {}
        #endif
        """,
    ),
)
def test_conditional_groups(case):
    case.check()
