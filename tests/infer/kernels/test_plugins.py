"""Plugin trees, in which a vendor's calls have no source."""

from tests.infer.cases import Case, Unknown, cases, in_phi

NPU = {"backend": "npu", "folder": "backends/npu/kernels"}


@cases(
    primitives_work_without_paddle=Case("ctx.template Alloc<int>(out);", "int32", **NPU),
    copy_without_paddle=Case(
        """
        DenseTensor t; ctx.template Alloc<int>(&t);
        phi::Copy(ctx, t, ctx.GetPlace(), false, out);
        """,
        "int32",
        **NPU,
    ),
    cast_without_paddle=Case("*out = phi::Cast<T>(ctx, x, phi::DataType::INT64);", "int64", **NPU),
    cast_kernel_without_paddle=Case(
        "phi::CastKernel<T, Context>(ctx, x, phi::DataType::INT64, out);", "int64", **NPU
    ),
    cast_kernel_that_is_only_declared=Case(
        "ctx.template Alloc<T>(out); CastKernel<T>(ctx, x, DataType::INT64, out);",
        "int64",
        before="""
        template <typename T, typename C>
        void CastKernel(const C& c, const DenseTensor& x, DataType to, DenseTensor* out);
        """,
        **NPU,
    ),
    cast_kernel_with_source_is_read=Case(
        "CastKernel<T>(ctx, x, DataType::INT64, out);",
        "bool",
        before="""
        template <typename T, typename C>
        void CastKernel(const C& c, const DenseTensor& x, DataType to, DenseTensor* out) {
          c.template Alloc<bool>(out);
        }
        """,
        **NPU,
    ),
    vendor_fills_an_allocated_tensor=Case(
        "ctx.template Alloc<int>(out); aclnnFill(ctx, x, *out, out);", "int32", **NPU
    ),
    vendor_runner=Case(
        """
        ctx.template Alloc<int>(out); OpRunner("Fill", {x}, {*out}, {}).Run(ctx.stream());
        """,
        "int32",
        **NPU,
    ),
    vendor_gets_no_storage=Case(
        "aclnnFill(ctx, x, out);", Unknown("aclnnFill", "aclnnFill"), **NPU
    ),
    vendor_with_source_retypes=Case(
        "ctx.template Alloc<int>(out); Fill(out);",
        "bool",
        before="void Fill(DenseTensor* t) { t->set_type(DataType::BOOL); }",
        **NPU,
    ),
    paddles_own_needs_paddle=Case(
        "ctx.template Alloc<int>(out); phi::funcs::Fill(ctx, out);", Unknown("--paddle"), **NPU
    ),
    fallback_hidden_in_a_macro=Case(
        """
        TRY_OLD(HasNew, (OldKernel<T, Context>(ctx, out)));
        ctx.template Alloc<int>(out);
        """,
        "int32",
        before="""
        #define TRY_OLD(test, call) do { if (!test()) { return call; } } while (0)
        template <typename T, typename C>
        void OldKernel(const C& c, DenseTensor* t) { c.Alloc<int>(t); }
        """,
        **NPU,
    ),
    fallback_that_disagrees=Case(
        """
        TRY_OLD(HasNew, (OldKernel<T, Context>(ctx, out)));
        ctx.template Alloc<int64_t>(out);
        """,
        Unknown("HasNew"),
        before="""
        #define TRY_OLD(test, call) do { if (!test()) { return call; } } while (0)
        template <typename T, typename C>
        void OldKernel(const C& c, DenseTensor* t) { c.Alloc<int>(t); }
        """,
        **NPU,
    ),
    helper_of_its_own_backend=Case(
        "Fill(out);",
        "int32",
        before="void Fill(DenseTensor* t);",
        files={
            "backends/mlu/kernels/fill.cc": in_phi(
                "void Fill(DenseTensor* t) { t->set_type(BOOL); }"
            ),
            "backends/npu/kernels/fill.cc": in_phi(
                "void Fill(DenseTensor* t) { t->set_type(DataType::INT32); }"
            ),
        },
        **NPU,
    ),
)
def test_plugins(case):
    case.check()


def test_the_assumption_about_a_vendor_is_stated():
    case = Case("ctx.Alloc<int>(out);\naclnnFill(ctx, out);", **NPU)
    caveat = case.tables()[0]["float32"].evidence[-1]
    assert "assumed that `aclnnFill`" in caveat.note
    assert case.line(caveat.location) == "aclnnFill(ctx, out);"


def test_a_fallback_whose_macro_has_no_source_is_not_taken_for_unwritten():
    Case("DO_COMPATIBILITY(aclnnFill, (Old<T, Context>(ctx, out)));", Unknown(), **NPU).check()
