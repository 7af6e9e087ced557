"""What is known of the dtype of an input that an output copies."""

from tests.infer.cases import Case, Unknown, cases, in_phi, operator

TWO = "const DenseTensor& x, const DenseTensor& y, DenseTensor* out"
BY_X = operator("Tensor x, Tensor y", data_type="x")
BY_Y = operator("Tensor x, Tensor y", data_type="y")
IN_PLACE = operator("Tensor x, Tensor y", data_type="x", inplace="y -> out")
OF_Y = "the dtype of input `y`"


@cases(
    sole_input=Case("*out = x;", "T"),
    selector=Case("*out = y;", "T", parameters=TWO, files=BY_Y),
    assumed=Case("*out = y;", "T?", parameters=TWO, files=BY_X),
    assumed_without_yaml=Case("ctx.Alloc(out, x.dtype());", "T?", parameters=TWO),
    typed_read=Case(
        "const auto* p = y.data<int64_t>(); *out = y;", "int64", parameters=TWO, files=BY_X
    ),
    typed_read_after_a_return=Case(
        """
        if (x.numel() == 1) { *out = y; return; }
        Use(y.data<int64_t>());
        """,
        "int64",
        parameters=TWO,
        files=BY_X,
    ),
    typed_read_in_a_helper=Case(
        "Read(y); *out = y;",
        "int64",
        before="void Read(const DenseTensor& t) { Use(t.data<int64_t>()); }",
        parameters=TWO,
        files=BY_X,
    ),
    read_under_a_global_flag=Case(
        "if (FLAGS_dump) Use(y.data<int64_t>()); *out = y;",
        "T?",
        before="extern bool FLAGS_dump;",
        parameters=TWO,
        files=BY_X,
    ),
    read_under_an_environment_variable=Case(
        "Dump(y); *out = y;",
        "T?",
        before="""
        void Dump(const DenseTensor& t) {
          static bool dumps = std::getenv("DUMP") != nullptr;
          if (dumps && t.numel() > 0) Use(t.data<int64_t>());
        }
        """,
        parameters=TWO,
        files=BY_X,
    ),
    read_under_a_log_level=Case(
        "if (VLOG_IS_ON(6)) Use(y.data<int64_t>()); *out = y;", "T?", parameters=TWO, files=BY_X
    ),
    read_under_a_flag_that_isnt_declared=Case(
        "if (FLAGS_dump > 1) Use(y.data<int64_t>()); *out = y;", "T?", parameters=TWO, files=BY_X
    ),
    read_under_getenv=Case(
        'if (getenv("DUMP")) Use(y.data<int64_t>()); *out = y;', "T?", parameters=TWO, files=BY_X
    ),
    read_under_a_test_of_unknown_code=Case(
        "if (IsReady()) Use(y.data<int64_t>()); *out = y;", "int64", parameters=TWO, files=BY_X
    ),
    other_reads_on_the_sides_of_a_flag=Case(
        "if (FLAGS_wide) Use(y.data<int64_t>()); else Use(y.data<int>()); *out = y;",
        OF_Y,
        parameters=TWO,
        files=BY_X,
    ),
    read_on_both_sides_of_a_flag=Case(
        "if (FLAGS_fast) Use(y.data<int64_t>(), 1); else Use(y.data<int64_t>()); *out = y;",
        "int64",
        before="extern bool FLAGS_fast;",
        parameters=TWO,
        files=BY_X,
    ),
    read_under_a_flag_whose_other_side_throws=Case(
        'if (FLAGS_fast) PADDLE_THROW("no"); else Use(y.data<int64_t>()); *out = y;',
        "int64",
        before="extern bool FLAGS_fast;",
        parameters=TWO,
        files=BY_X,
    ),
    read_in_a_loop=Case(
        "for (int i = 0; i < Count(); ++i) Use(y.data<int64_t>()[i]); *out = y;",
        "int64",
        parameters=TWO,
        files=BY_X,
    ),
    reads_that_disagree=Case(
        """
        if (y.dtype() == DataType::INT32) Use(y.data<int>()); else Use(y.data<int64_t>());
        *out = y;
        """,
        OF_Y,
        parameters=TWO,
        files=BY_X,
    ),
    compared=Case(
        """
        if (y.dtype() != x.dtype()) { Use(y.numel()); }
        *out = y;
        """,
        OF_Y,
        parameters=TWO,
        files=BY_X,
    ),
    compared_in_a_declaration=Case(
        """
        bool wide = y.dtype() == DataType::INT64;
        Use(wide);
        *out = y;
        """,
        OF_Y,
        parameters=TWO,
        files=BY_X,
    ),
    cast_to=Case("*out = Cast<T>(ctx, x, y.dtype());", OF_Y, parameters=TWO, files=BY_X),
    enforced=Case(
        'PADDLE_ENFORCE_EQ(y.dtype(), DataType::INT32, "no"); *out = y;',
        "int32",
        parameters=TWO,
        files=BY_X,
    ),
    from_the_block=Case(
        "*out = y;",
        "int64",
        block="kernel->InputAt(1).SetDataType(phi::DataType::INT64);",
        parameters=TWO,
        files=BY_X,
    ),
    optional=Case(
        """
        if (w.get_ptr() != nullptr) ctx.Alloc<float>(out); else ctx.Alloc<int64_t>(out);
        """,
        "dynamic",
        parameters="const DenseTensor& x, const paddle::optional<DenseTensor>& w, DenseTensor* out",
    ),
    allocated_in_place_then_copied=Case(
        "ctx.Alloc<int>(out); Copy(ctx, y, ctx.GetPlace(), false, out);",
        "int32",
        parameters=TWO,
        files=IN_PLACE,
    ),
    allocated_in_place_then_copied_by_hand=Case(
        "ctx.Alloc<int>(out); ctx.Alloc(out, y.dtype());", "int32", parameters=TWO, files=IN_PLACE
    ),
    allocated_in_place_as_t_with_no_selector=Case(
        "ctx.Alloc<T>(out); if (y.dtype() == DataType::BOOL) { Use(y.numel()); } *out = y;",
        "T",
        parameters=TWO,
        files=operator("Tensor x, Tensor y", inplace="y -> out"),
    ),
    allocated_apart_then_copied=Case(
        "ctx.Alloc<int>(out); *out = y;", "T?", parameters=TWO, files=BY_X
    ),
    copied_by_the_shortcut_of_a_shared_helper=Case(
        "ctx.Alloc<T>(out); Reduce(ctx, y, out);",
        "T?",
        parameters=TWO,
        files={
            **BY_X,
            "paddle/phi/kernels/funcs/reduce.h": """
            void Reduce(const CPUContext& c, const DenseTensor& in, DenseTensor* t) {
              if (in.dtype() == DataType::FLOAT16) { Use(t->numel()); return; }
              if (in.numel() == 1) { *t = in; }
            }
            """,
        },
    ),
    in_place=Case(
        "Use(y.data<int64_t>(), out->data());",
        "int64",
        parameters=TWO,
        files=IN_PLACE,
    ),
)
def test_inputs(case):
    case.check()


UNTYPED = """
    namespace phi {
    template <typename Context>
    void ProbeKernel(const Context& ctx, const DenseTensor& x, const DenseTensor& y,
                     DenseTensor* out) {
      %s
      PD_VISIT_ALL_TYPES(y.dtype(), "probe", ([&] { ctx.template Alloc<data_t>(out); }));
    }
    }  // namespace phi
    PD_REGISTER_KERNEL_FOR_ALL_BACKEND_DTYPE(probe, STRIDED, phi::ProbeKernel) {}
"""
FILL = """
    void Fill(DataType dtype, DenseTensor* t) {
      PD_VISIT_ALL_TYPES(dtype, "fill", ([&] { Use(t->data<data_t>()); }));
    }
"""
THERE_AND_BACK = """
    auto wide = Cast<T>(ctx, y, DataType::FLOAT32);
    *out = Cast<float>(ctx, wide, y.dtype());
"""


@cases(
    read_on_both_sides=Case(
        """
        if (y.dtype() != x.dtype()) { Use(y.data<T>(), 1); } else { Use(y.data<T>(), 2); }
        *out = y;
        """,
        "T",
        parameters=TWO,
        files=BY_X,
    ),
    read_on_one_side=Case(
        "if (y.dtype() == x.dtype()) { Use(y.data<T>()); } *out = y;",
        OF_Y,
        parameters=TWO,
        files=BY_X,
    ),
    cast_from_t=Case(THERE_AND_BACK, "T", parameters=TWO),
    cast_from_t_though_another_selects=Case(THERE_AND_BACK, OF_Y, parameters=TWO, files=BY_X),
    dispatch_in_place_of_t=Case("", "T?", source=UNTYPED % "ctx.Alloc(out, y.dtype());"),
    dispatch_after_storage=Case("", "T?", source=UNTYPED % "ctx.Alloc(out, out->dtype());"),
    dispatch_handed_down=Case(
        "ctx.Alloc(out, y.dtype()); Fill(y.dtype(), out);",
        OF_Y,
        parameters=TWO,
        files={**BY_X, "paddle/phi/kernels/funcs/fill.h": in_phi(FILL)},
    ),
    dispatch_that_decides=Case("", OF_Y, source=UNTYPED % ""),
)
def test_inspected_inputs(case):
    case.check()


CHOICE = "const DenseTensor& x, DataType dtype, DenseTensor* out"
BY_CODE = "const DenseTensor& x, int dtype, DenseTensor* out"
OR_X = "ctx.Alloc(out, dtype == DataType::UNDEFINED ? x.dtype() : dtype);"


def selected_by(data_type):
    return operator("Tensor x, DataType dtype", data_type=data_type)


@cases(
    attribute=Case("ctx.Alloc(out, dtype);", "T", parameters=CHOICE, files=selected_by("dtype")),
    dispatched_on=Case(
        "if (dtype == DataType::FLOAT32) ctx.Alloc<float>(out); else ctx.Alloc<double>(out);",
        "T",
        parameters=CHOICE,
        files=selected_by("dtype"),
    ),
    proto_code=Case(
        "ctx.Alloc(out, TransToPhiDataType(dtype));",
        "T",
        parameters=BY_CODE,
        files=selected_by("dtype"),
    ),
    attribute_or_input=Case(OR_X, "T", parameters=CHOICE, files=selected_by("dtype > x")),
    input_instead=Case(
        "ctx.Alloc(out, dtype);", "attribute `dtype`", parameters=CHOICE, files=selected_by("x")
    ),
)
def test_an_attribute_that_selects_the_kernel_is_t(case):
    case.check()


@cases(
    for_every_dtype=Case('PADDLE_THROW("no"); ctx.Alloc<int>(out);', Unknown("seems to throw")),
    in_one_build=Case(
        '#if CUDA_VERSION < 11000\nPADDLE_THROW("no");\n#else\nctx.Alloc<int>(out);\n#endif',
        "int32",
    ),
    for_one_dtype=Case(
        'if (std::is_same<T, double>::value) PADDLE_THROW("no"); else ctx.Alloc<int>(out);',
        {"float32": "int32", "float64": "int32?"},
    ),
    named_only_by_an_overload_that_isnt_meant=Case(
        'PADDLE_THROW("not on this backend");',
        "unwritten",
        "template <typename T> void ProbeKernel(const CPUContext& ctx, const DenseTensor& x,"
        "  DenseTensor* out) { ctx.Alloc<T>(out); }",
        "const DenseTensor& x, DenseTensor* out",
    ),
    output_never_named=Case('PADDLE_THROW("not on this backend");', "unwritten"),
)
def test_a_kernel_that_only_throws(case):
    case.check()


def test_a_shared_helper_that_starts_with_a_switch_says_nothing_of_an_input():
    helper = """
        void Measure(DataType kind, DenseTensor* t) {
          switch (kind) { case DataType::INT32: t->Resize({4}); break; default: break; }
        }"""
    files = {"paddle/phi/common/measure.h": in_phi(helper), **BY_X}
    body = "out->ShareDataWith(y); Measure(y.dtype(), out); out->ShareDataWith(y);"
    Case(body, "T?", parameters=TWO, files=files).check()
