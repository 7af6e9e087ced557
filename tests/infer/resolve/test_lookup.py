"""What a name means. tests/differential has more, each checked against g++."""

from tests.infer.cases import Case, Unknown, cases, in_phi

EITHER = "if ({}) ctx.template Alloc<int>(out); else ctx.template Alloc<bool>(out);"
PROTO = "paddle/phi/core/utils/data_type.h"


@cases(
    trait_imported_in_a_block=Case(
        "using std::is_same;" + EITHER.format("is_same<T, float>::value"),
        {"float32": "int32", "float64": "bool"},
    ),
    alias_template_imported_in_a_block=Case(
        "using std::conditional_t; ctx.template Alloc<conditional_t<true, int, T>>(out);", "int32"
    ),
    own_trait_with_a_standard_name=Case(
        EITHER.format("is_signed<T>::value"),
        "bool",
        before="template <typename U> struct is_signed { static const bool value = false; };",
    ),
    namesakes_in_two_namespaces=Case(
        EITHER.format("std::is_same<a::Tag, b::Tag>::value"),
        "bool",
        before="namespace a { struct Tag {}; } namespace b { struct Tag {}; }",
    ),
    annotation_from_a_missing_header=Case(
        "ctx.template Alloc<decltype(Count(1))>(out);",
        "int64",
        before="DLL_EXPORT int64_t Count(VENDOR_LOCAL int n);",
    ),
    pragma_from_a_missing_header=Case(
        "VENDOR_UNROLL\nfor (int i = 0; i < 2; ++i) ctx.template Alloc<int>(out);", "int32"
    ),
    operator_called_by_name=Case(
        "Fill().template operator()<int>(ctx, out);",
        "int32",
        before="""struct Fill {
          template <typename U> void operator()(const CPUContext& c, DenseTensor* t) {
            c.Alloc<U>(t);
          }
        };""",
    ),
    object_of_a_class_whose_argument_is_a_trait=Case(
        "Fill<std::conditional_t<std::is_same_v<T, float>, int, T>> fill; fill(ctx, out);",
        {"float32": "int32", "float64": "float64"},
        before="""template <typename U> struct Fill {
          void operator()(const CPUContext& c, DenseTensor* t) { c.Alloc<U>(t); }
        };""",
    ),
    after_a_raw_string=Case(
        'auto s = R"z(\nctx.Alloc<bool>(out); }\n#if 0\n)z";\nctx.template Alloc<int>(out);',
        "int32",
    ),
)
def test_names(case):
    case.check()


@cases(
    listed_by_a_macro=Case(
        "Mode m = kWide;" + EITHER.format("m == kNarrow"),
        "bool",
        before="#define ITEM(n) n,\n#define ALL(X) X(kNarrow) X(kWide)\nenum Mode { ALL(ITEM) };",
    ),
    listed_by_a_macro_without_arguments=Case(
        EITHER.format("kWide == kNarrow"),
        "bool",
        before="#define ALL kNarrow, kWide\nenum Mode { ALL };",
    ),
    one_number_twice=Case(
        EITHER.format("Mode::kSum == Mode::kDefault"),
        "int32",
        before="enum class TEST_API Mode { kMax, kSum, kDefault = 1 };",
    ),
    declared_before_it_is_defined=Case(
        EITHER.format("Mode::kSum == Mode::kLast"),
        "int32",
        before="enum class Mode { kMax, kSum, kLast = kSum };\nenum class Mode;",
    ),
    named_by_a_typedef=Case(
        EITHER.format("kMax == kSum"), "bool", before="typedef enum { kMax, kSum } Mode;"
    ),
    constants=Case(EITHER.format("kNext == 5"), "int32", before="enum { kFour = 2 * 2, kNext };"),
)
def test_enums(case):
    case.check()


@cases(
    without_the_header=Case(EITHER.format("proto::VarType::PSTRING == 29"), "int32"),
    that_the_tree_adds=Case(
        EITHER.format("ProtoDataType::FP4 == 39"),
        "int32",
        files={PROTO: in_phi("enum ProtoDataType { UINT64 = 38, FP4 };")},
    ),
    a_newer_dtype_is_not_undefined=Case("ctx.Alloc(out, DataType::INT4);", Unknown()),
)
def test_codes_and_dtypes(case):
    case.check()
