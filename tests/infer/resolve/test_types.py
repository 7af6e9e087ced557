"""Traits, specialisations and branches on T, read from the tree's own source."""

from tests.infer.cases import COMPLEX, HALF, KERNELS, Case, Unknown, UnknownOr, cases, in_phi

WIDENED = {"float32": "float32", "float16": "float32"}
REAL = {"float32": "float32", "complex64": "float32", "complex128": "float64"}
BY_T = {"float32": "int32", "float64": "int64"}


@cases(
    specialisation=Case(
        "using MT = typename details::Wide<T>::Type; ctx.template Alloc<MT>(out);",
        WIDENED,
        files={
            f"{KERNELS}/traits.h": in_phi("""
            namespace details {
            template <typename T> class Wide { public: using Type = T; };
            template <> class Wide<phi::dtype::float16> { public: using Type = float; };
            }
            """)
        },
        dtypes=HALF,
    ),
    alias_template=Case(
        "ctx.Alloc<Index<T>>(out);",
        BY_T,
        before="""
        template <typename T> struct Pick { typedef int type; };
        template <> struct Pick<double> { typedef long long type; };
        template <typename T> using Index = typename Pick<T>::type;
        """,
    ),
    partial_specialisation=Case(
        "ctx.Alloc<typename Part<T>::type>(out);",
        REAL,
        before="""
        template <typename T> struct Part { using type = T; };
        template <typename U> struct Part<dtype::complex<U>> { using type = U; };
        """,
        dtypes=COMPLEX,
    ),
    enable_if_specialisation=Case(
        "ctx.Alloc<typename Sum<T>::type>(out);",
        {"float32": "float32", "int32": "int64"},
        before="""
        template <typename T, typename = void> struct Sum { using type = T; };
        template <typename T>
        struct Sum<T, typename std::enable_if<std::is_integral<T>::value>::type> {
          using type = int64_t;
        };
        """,
        dtypes="float, int",
    ),
    conditional=Case(
        """
        using I = typename std::conditional<std::is_same<T, float>::value, int, int64_t>::type;
        ctx.Alloc<I>(out);
        """,
        BY_T,
    ),
    conditional_on_size=Case(
        "ctx.template Alloc<std::conditional_t<(sizeof(T) > 4), int64_t, int32_t>>(out);", BY_T
    ),
    conditional_with_or=Case(
        """
        using I = std::conditional_t<
            std::is_same_v<T, float> || std::is_same_v<T, bool>, int, long>;
        ctx.Alloc<I>(out);
        """,
        BY_T,
    ),
    same_name_elsewhere=Case(
        "ctx.Alloc<typename b::Trait<T>::type>(out);",
        "int64",
        before="""
        namespace a { template <typename T> struct Trait { using type = int; }; }
        namespace b { template <typename T> struct Trait { using type = int64_t; }; }
        template <typename T> struct Trait { using type = bool; };
        """,
    ),
    namespace_alias=Case(
        "namespace c = a::b; ctx.Alloc<c::Index>(out);",
        "int64",
        before="""
        namespace a::b { using Index = int64_t; }
        namespace c { using Index = int; }
        """,
    ),
    using_namespace=Case(
        "using namespace a; ctx.Alloc<Index>(out);",
        "int64",
        before="namespace a { using Index = int64_t; }",
    ),
    inline_namespace=Case(
        "ctx.Alloc<Index>(out);", "int64", before="inline namespace v2 { using Index = int64_t; }"
    ),
    inherited=Case(
        "ctx.Alloc<typename Pick<T>::type>(out);",
        BY_T,
        before="""
        template <typename T> struct Is { using type = T; };
        template <typename T> struct Pick : Is<int> {};
        template <> struct Pick<double> : public Is<int64_t> {};
        """,
    ),
    static_dtype=Case(
        "ctx.Alloc(out, Pick<T>::kType);",
        BY_T,
        before="""
        template <typename T> struct Pick { static constexpr DataType kType = DataType::INT32; };
        template <> struct Pick<double> { static constexpr auto kType = DataType::INT64; };
        """,
    ),
    static_method=Case(
        "ctx.Alloc(out, Pick<T>::Type());",
        BY_T,
        before="""
        template <typename T> struct Pick { static DataType Type() { return DataType::INT32; } };
        template <> DataType Pick<double>::Type() { return DataType::INT64; }
        """,
    ),
    bool_trait=Case(
        "if (IsWide<T>::value) ctx.Alloc<int64_t>(out); else ctx.Alloc<int>(out);",
        BY_T,
        before="""
        template <typename T> struct IsWide : std::false_type {};
        template <> struct IsWide<double> : std::true_type {};
        """,
    ),
    variable_template=Case(
        "if constexpr (kWide<T>) ctx.Alloc<int64_t>(out); else ctx.Alloc<int>(out);",
        UnknownOr(BY_T),
        before="""
        template <typename T> constexpr bool kWide = false;
        template <> constexpr bool kWide<double> = true;
        """,
    ),
    local_typedef=Case("typedef unsigned char byte; ctx.Alloc<byte>(out);", "uint8"),
    decltype_=Case("int64_t count = 0; ctx.Alloc<decltype(count)>(out);", "int64"),
    decltype_of_a_call=Case(
        "ctx.Alloc<decltype(Less<T>()(T(), T()))>(out);",
        UnknownOr("bool"),
        before="""
        template <typename T> struct Less { bool operator()(T a, T b) const { return a < b; } };
        """,
    ),
    complex_of_t=Case(
        "ctx.Alloc<phi::dtype::complex<T>>(out);", {"float32": "complex64", "float64": "complex128"}
    ),
    value_type=Case(
        "ctx.Alloc<typename T::value_type>(out);",
        {"complex64": "float32"},
        dtypes="phi::dtype::complex<float>",
    ),
    own_type_named_like_a_builtin=Case(
        "ctx.Alloc<half>(out);", "int32", before="using half = int;"
    ),
    missing=Case("ctx.Alloc<typename Mystery<T>::type>(out);", Unknown("Mystery", "Mystery")),
)
def test_traits(case):
    case.check()


@cases(
    is_same=Case(
        """
        if (std::is_same<T, float>::value) ctx.Alloc<int>(out); else ctx.Alloc<int64_t>(out);
        """,
        BY_T,
    ),
    is_same_object=Case(
        """
        if (std::is_same<T, float>()) ctx.Alloc<int>(out); else ctx.Alloc<int64_t>(out);
        """,
        BY_T,
    ),
    typeid_=Case(
        """
        if (typeid(T) == typeid(float)) ctx.Alloc<int>(out); else ctx.Alloc<int64_t>(out);
        """,
        BY_T,
    ),
    if_constexpr=Case(
        """
        if constexpr (!std::is_same_v<T, double>) ctx.Alloc<int>(out); else ctx.Alloc<int64_t>(out);
        """,
        BY_T,
    ),
    size=Case(
        """
        if (sizeof(T) == sizeof(int)) ctx.Alloc<int>(out); else ctx.Alloc<int64_t>(out);
        """,
        BY_T,
    ),
    to_data_type=Case(
        """
        auto own = phi::CppTypeToDataType<T>::Type();
        ctx.Alloc(out, own == DataType::FLOAT32 ? DataType::INT32 : DataType::INT64);
        """,
        BY_T,
    ),
    is_signed=Case(
        "if (std::is_signed<T>::value) ctx.Alloc<int64_t>(out); else ctx.Alloc<T>(out);",
        {"int32": "int64", "uint8": "uint8"},
        dtypes="int, uint8_t",
    ),
    numeric_limits=Case(
        """
        if (std::numeric_limits<T>::is_integer) ctx.Alloc<float>(out); else ctx.Alloc<T>(out);
        """,
        UnknownOr({"int32": "float32", "float64": "T"}),
        dtypes="int, double",
    ),
    constexpr_function=Case(
        "if (IsWide<T>()) ctx.Alloc<int64_t>(out); else ctx.Alloc<int>(out);",
        BY_T,
        before="""
        template <typename T> constexpr bool IsWide() { return std::is_same<T, double>::value; }
        """,
    ),
    context=Case(
        """
        if (std::is_same<Context, phi::CPUContext>::value) ctx.Alloc<int>(out);
        else ctx.Alloc<T>(out);
        """,
        "int32",
    ),
    place=Case(
        """
        if (ctx.GetPlace().GetType() == AllocationType::GPU) ctx.Alloc<T>(out);
        else ctx.Alloc<int>(out);
        """,
        "int32",
    ),
    with_a_flag=Case(
        """
        if (flag && std::is_same<T, dtype::float16>::value) ctx.Alloc<float>(out);
        else ctx.Alloc<T>(out);
        """,
        {"float32": "T", "float16": "float32 if `flag`, else float16"},
        dtypes=HALF,
    ),
    enable_if_overloads=Case(
        "Make<T>(ctx, out);",
        BY_T,
        before="""
        template <typename T, typename C>
        std::enable_if_t<std::is_same<T, float>::value> Make(const C& c, DenseTensor* t) {
          c.template Alloc<int>(t);
        }
        template <typename T, typename C, std::enable_if_t<!std::is_same<T, float>::value, int> = 0>
        void Make(const C& c, DenseTensor* t) { c.template Alloc<int64_t>(t); }
        """,
    ),
    tag_dispatch=Case(
        "Make(ctx, out, std::is_same<T, float>{});",
        BY_T,
        before="""
        void Make(const CPUContext& c, DenseTensor* t, std::true_type) { c.Alloc<int>(t); }
        void Make(const CPUContext& c, DenseTensor* t, std::false_type) { c.Alloc<int64_t>(t); }
        """,
    ),
)
def test_branches_on_t(case):
    case.check()
