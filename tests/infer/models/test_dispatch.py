"""Dtypes chosen at run time: visitors, `PD_VISIT_*`, `if` and `switch`."""

from tests.infer.cases import COMPLEX, Case, Unknown, cases

ATTRIBUTE = "attribute `dtype`"
TWO_INPUTS = "const DenseTensor& x, const DenseTensor& ids, DenseTensor* out"
VISITOR = """
template <typename Context>
struct Visitor {
  Visitor(const Context& ctx, DenseTensor* out) : ctx_(ctx), out_(out) {}
  template <typename I> void apply() const { ctx_.template Alloc<I>(out_); }
  const Context& ctx_;
  DenseTensor* out_;
};
"""


@cases(
    visitor=Case(
        "phi::VisitDataType(dtype, Visitor<Context>(ctx, out));", ATTRIBUTE, before=VISITOR
    ),
    tiny_visitor=Case(
        "Visitor<Context> v(ctx, out); VisitDataTypeTiny(dtype, v);", ATTRIBUTE, before=VISITOR
    ),
    visitor_on_a_constant=Case(
        "VisitDataType(DataType::INT64, Visitor<Context>{ctx, out});", "int64", before=VISITOR
    ),
    visitor_on_the_selector=Case(
        "VisitDataType(x.dtype(), Visitor<Context>(ctx, out));", "T", before=VISITOR
    ),
    visitor_on_a_code=Case(
        "VisitDataType(TransToPhiDataType(n), Visitor<Context>(ctx, out));",
        "attribute `n`",
        before=VISITOR,
    ),
    visitor_with_a_default=Case(
        """
        if (n < 0) { VisitDataTypeTiny(DataType::INT64, Visitor<Context>(ctx, out)); return; }
        VisitDataTypeTiny(TransToPhiDataType(n), Visitor<Context>(ctx, out));
        """,
        "int64 if `n < 0`, else attribute `n`",
        before=VISITOR,
    ),
    visit_macro=Case(
        'PD_VISIT_ALL_TYPES(dtype, "probe", ([&] { ctx.template Alloc<data_t>(out); }));', ATTRIBUTE
    ),
    visit_macro_on_an_input=Case(
        """
        PD_VISIT_BASE_INTEGRAL_TYPES(ids.dtype(), "probe", [&] { Make<T, data_t>(ctx, out); });
        """,
        "the dtype of input `ids`",
        before="""
        template <typename T, typename I>
        void Make(const CPUContext& c, DenseTensor* t) { c.Alloc<I>(t); }
        """,
        parameters=TWO_INPUTS,
    ),
    visit_macro_that_decides_nothing=Case(
        'PD_VISIT_INTEGRAL_TYPES(dtype, "probe", ([&] { ctx.template Alloc<T>(out); }));', "T"
    ),
    if_chain=Case(
        """
        if (dtype == DataType::INT32) ctx.Alloc<int>(out);
        else if (DataType::INT64 == dtype) ctx.Alloc<int64_t>(out);
        else PADDLE_THROW("no");
        """,
        ATTRIBUTE,
    ),
    if_else=Case(
        """
        if (dtype == DataType::INT32) ctx.Alloc<int>(out); else ctx.Alloc<int64_t>(out);
        """,
        "int32 if `dtype == phi::DataType::INT32`, else int64",
    ),
    if_else_after_a_check=Case(
        """
        PADDLE_ENFORCE_EQ(dtype == DataType::INT32 || dtype == DataType::INT64, true, "no");
        if (dtype == DataType::INT32) ctx.Alloc<int>(out); else ctx.Alloc<int64_t>(out);
        """,
        ATTRIBUTE,
    ),
    switch=Case(
        """
        switch (dtype) {
          case DataType::INT32: ctx.Alloc<int>(out); break;
          case phi::DataType::INT64: ctx.Alloc<int64_t>(out); return;
          default: PADDLE_THROW("no");
        }
        """,
        ATTRIBUTE,
    ),
    switch_on_the_selector=Case(
        """
        switch (x.dtype()) {
          case DataType::FLOAT32: ctx.Alloc<int>(out); break;
          default: ctx.Alloc<int64_t>(out);
        }
        """,
        {"float32": "int32", "float64": "int64"},
    ),
    proto_codes=Case(
        """
        auto code = static_cast<proto::VarType::Type>(n);
        if (code == proto::VarType::INT32) ctx.Alloc<int>(out);
        else if (code == proto::VarType::INT64) ctx.Alloc<int64_t>(out);
        """,
        "attribute `n`",
    ),
    literal_code=Case(
        "Make(ctx, 3, out);",
        "int64",
        before="""
        void Make(const CPUContext& c, int code, DenseTensor* t) {
          c.Alloc(t, TransToPhiDataType(code));
        }
        """,
    ),
    default_argument=Case(
        "Make(ctx, out);",
        "int32",
        before="""
        void Make(const CPUContext& c, DenseTensor* t, DataType d = DataType::INT32) {
          c.Alloc(t, d);
        }
        """,
    ),
    undefined_means_t=Case(
        "if (dtype == DataType::UNDEFINED) dtype = x.dtype(); ctx.Alloc(out, dtype);", "dynamic"
    ),
    dtype_from_a_helper=Case(
        "ctx.Alloc(out, IndexType(true));",
        "int64",
        before="""
        static DataType IndexType(bool wide) { return wide ? DataType::INT64 : DataType::INT32; }
        """,
    ),
    dtype_by_reference=Case(
        "DataType d = DataType::INT32; Widen(d); ctx.Alloc(out, d);",
        "int64",
        before="void Widen(DataType& d) { d = DataType::INT64; }",
    ),
    dtype_of_unseen_code=Case("ctx.Alloc(out, Mystery());", Unknown()),
    dtype_of_unseen_code_on_an_input=Case("ctx.Alloc(out, Mystery(x));", Unknown()),
    string_attribute=Case(
        'if (mode == "wide") ctx.Alloc<int64_t>(out); else ctx.Alloc<int>(out);',
        "dynamic",
        parameters="const std::string& mode, DenseTensor* out",
    ),
    constant_string=Case(
        'Make(ctx, "wide", out);',
        "int64",
        before="""
        void Make(const CPUContext& c, const std::string& mode, DenseTensor* t) {
          if (mode == "wide") c.Alloc<int64_t>(t); else c.Alloc<int>(t);
        }
        """,
    ),
    to_real=Case(
        "ctx.Alloc(out, phi::dtype::ToReal(x.dtype()));",
        {"float32": "T", "complex64": "float32", "complex128": "float64"},
        dtypes=COMPLEX,
    ),
)
def test_dispatch(case):
    case.check()
