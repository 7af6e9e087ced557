"""The ways in which an output gets a dtype without `Alloc<X>`."""

from tests.infer.cases import (
    COMPLEX,
    KERNELS,
    Case,
    Unknown,
    UnknownOr,
    cases,
    in_phi,
    operator,
)

LOCAL = "DenseTensor t; t.Resize({n}); ctx.template Alloc<int64_t>(&t);\n"
IMAG = operator(
    "Tensor x, bool flag, int n, DataType dtype",
    infer_meta="""
    void ProbeInferMeta(const MetaTensor& x, bool flag, int n, DataType dtype, MetaTensor* out) {
      out->set_dtype(dtype::ToReal(x.dtype()));
    }
    """,
)
REAL = {"float32": "float32", "complex64": "float32", "complex128": "float64"}
FUNCTOR = """
DECLARE_INFER_SHAPE_FUNCTOR(probe, ProbeShape, PD_INFER_META(phi::ProbeInferMeta));
REGISTER_OPERATOR(probe, ops::ProbeOp, ops::ProbeOpMaker, ProbeShape);
"""
TO_INT32 = (
    "void ProbeInferMeta(const MetaTensor& x, MetaTensor* o) { o->set_dtype(DataType::INT32); }"
)


@cases(
    host_alloc=Case("ctx.template HostAlloc<int>(out, n * sizeof(int));", "int32"),
    mutable_data=Case("out->mutable_data<int>(x.dims(), ctx.GetPlace());", "int32"),
    mutable_data_by_dtype=Case("out->mutable_data(ctx.GetPlace(), DataType::INT32);", "int32"),
    alloc_by_dtype=Case("ctx.Alloc(out, paddle::experimental::DataType::BOOL);", "bool"),
    set_type=Case("ctx.Alloc<T>(out); out->set_type(DataType::INT32);", "int32"),
    reset_holder_with_type=Case("out->ResetHolderWithType(x.Holder(), DataType::INT32);", "int32"),
    set_meta=Case(
        """
        out->set_meta(DenseTensorMeta(DataType::INT32, x.dims())); ctx.Alloc(out, out->dtype());
        """,
        "int32",
    ),
    set_meta_from_braces=Case(
        "out->set_meta({DataType::INT32, x.dims()}); out->ResetHolder(x.Holder());", "int32"
    ),
    edited_meta=Case(
        "auto meta = x.meta(); meta.dtype = DataType::INT32; out->set_meta(meta);", "int32"
    ),
    mutable_meta=Case(
        """
        ctx.Alloc<T>(out); DenseTensorUtils::GetMutableMeta(out)->dtype = DataType::INT32;
        """,
        UnknownOr("int32"),
    ),
    meta_tensor=Case(
        """
        MetaTensor meta(out); meta.set_dtype(DataType::INT32); ctx.Alloc(out, out->dtype());
        """,
        "int32",
    ),
    copy_of_the_input=Case("phi::Copy(ctx, x, ctx.GetPlace(), false, out);", "T"),
    cast_result=Case("*out = phi::Cast<T, Context>(ctx, x, DataType::INT32);", "int32"),
    constructed=Case(
        "*out = DenseTensor(alloc, DenseTensorMeta(DataType::INT32, x.dims()));", "int32"
    ),
    result_of_a_function=Case(
        "*out = Make<int>(ctx);",
        "int32",
        before="""
        template <typename U, typename C>
        DenseTensor Make(const C& c) { DenseTensor t; c.template Alloc<U>(&t); return t; }
        """,
    ),
    result_of_a_lambda=Case(
        """
        auto make = [&]() -> DenseTensor { DenseTensor t; ctx.Alloc<int>(&t); return t; };
        *out = make();
        """,
        "int32",
    ),
    result_of_unseen_code=Case("*out = Mystery<T>(ctx, x);", Unknown()),
    local_filled_by_a_helper=Case(
        "DenseTensor t; Make(ctx, &t); out->ShareDataWith(t);",
        "int32",
        before="void Make(const CPUContext& c, DenseTensor* t) { c.Alloc<int>(t); }",
    ),
    local_filled_by_unseen_code=Case(
        "DenseTensor t; ctx.Alloc<int>(&t); Mystery(&t); *out = t;", Unknown()
    ),
    shared_pointer=Case(
        "auto t = std::make_shared<DenseTensor>(); ctx.Alloc<int>(t.get()); *out = *t;", "int32"
    ),
    from_a_vector=Case(
        "std::vector<int64_t> v(n); TensorFromVector(v, ctx, out);",
        "int64",
        files={
            f"{KERNELS}/tensor_utils.h": in_phi("""
            template <typename T>
            void TensorFromVector(const std::vector<T>& v, const CPUContext& c, DenseTensor* dst) {
              c.template Alloc<T>(dst);
            }
            """)
        },
    ),
    typed_read=Case("int* p = out->data<int>(); p[0] = 1;", "int32"),
    eigen_view=Case("auto e = EigenVector<int>::Flatten(*out); e.device(place) = e + 1;", "int32"),
    only_resized=Case("out->Resize(x.dims()); out->set_lod(x.lod());", "unwritten"),
    decoys=Case(
        """
        // ctx.template Alloc<int>(out);
        /* ctx.template Alloc<int>(out); } */
        ctx.template Alloc<T>(out);
        VLOG(3) << "ctx.Alloc<int>(out); }" << '}' << R"x(" Alloc<int>(out); )x";
        """,
        "T",
    ),
)
def test_writes(case):
    case.check()


@cases(
    assigned=Case(LOCAL + "*out = t;", "int64"),
    moved=Case(LOCAL + "*out = std::move(t);", "int64"),
    copied=Case(LOCAL + "phi::Copy<Context>(ctx, t, ctx.GetPlace(), false, out);", "int64"),
    slice_copied=Case(LOCAL + "Copy(ctx, t.Slice(0, 1), CPUPlace(), true, out);", "int64"),
    shared=Case(LOCAL + "out->ShareDataWith(t).Resize({1});", "int64"),
    buffer_shared=Case(LOCAL + "out->ShareBufferWith(t);", "int64"),
    only_buffer_shared=Case(LOCAL + "ctx.Alloc<T>(out); out->ShareBufferWith(t, true);", "T"),
    meta_copied=Case(LOCAL + "out->set_meta(t.meta());", "int64"),
    dtype_copied=Case(LOCAL + "ctx.Alloc(out, t.dtype());", "int64"),
    overrides=Case(LOCAL + "ctx.Alloc<int>(out); *out = t;", "int64"),
    retyped_afterwards=Case(LOCAL + "*out = t; ctx.Alloc<int>(&t);", "int64"),
    source_of_a_share=Case(
        LOCAL + "ctx.Alloc<T>(out); t.ShareDataWith(*out); ctx.Alloc<int>(&t);", "T"
    ),
)
def test_writes_from_a_local(case):
    case.check()


@cases(
    reset_holder=Case("out->ResetHolder(x.Holder());", REAL, dtypes=COMPLEX, files=IMAG),
    own_dtype=Case("ctx.Alloc(out, out->dtype());", REAL, dtypes=COMPLEX, files=IMAG),
    undefined=Case("ctx.Alloc(out, DataType::UNDEFINED);", REAL, dtypes=COMPLEX, files=IMAG),
    dispatched_on=Case(
        """
        PD_VISIT_ALL_TYPES(out->dtype(), "probe", [&] { ctx.template Alloc<data_t>(out); });
        """,
        REAL,
        dtypes=COMPLEX,
        files=IMAG,
    ),
    older_layout=Case(
        "out->ResetHolder(x.Holder());",
        REAL,
        dtypes=COMPLEX,
        files={path.replace("ops/yaml", "api/yaml"): text for path, text in IMAG.items()},
    ),
    overridden=Case("ctx.Alloc<int>(out);", "int32", files=IMAG),
    none_found=Case("out->ResetHolder(x.Holder());", Unknown("InferMeta", "ResetHolder")),
)
def test_the_dtype_that_infer_meta_gave(case):
    case.check()


@cases(
    functor=Case(
        "out->ResetHolder(x.Holder());",
        "int32",
        files={
            "paddle/fluid/operators/probe_op.cc": FUNCTOR,
            "paddle/phi/infermeta/unary.cc": in_phi(TO_INT32),
        },
        parameters="const DenseTensor& x, DenseTensor* out",
    ),
)
def test_a_declared_infer_shape_functor(case):
    case.check()


@cases(
    stubs_of_the_tensor_api=Case(
        """
        DenseTensor t; ctx.template Alloc<int>(&t); phi::Copy(ctx, t, ctx.GetPlace(), false, out);
        """,
        "int32",
        files={
            f"{KERNELS}/core.h": in_phi("""
            enum class DataType { UNDEFINED, BOOL, INT32, INT64, FLOAT32, FLOAT64 };
            class DenseTensor { public: DataType dtype() const; template <typename T> T* data(); };
            class DeviceContext {
              public: template <typename T> T* Alloc(DenseTensor* t, size_t n = 0) const;
            };
            class CPUContext : public DeviceContext {};
            template <typename C>
            void Copy(const C& c, const DenseTensor& s, Place p, bool b, DenseTensor* d);
            """)
        },
    ),
    own_to_real=Case(
        "ctx.template Alloc<phi::dtype::Real<T>>(out);",
        {"float32": "T", "complex64": "float32", "complex128": "float64"},
        files={
            f"{KERNELS}/traits.h": in_phi("""
            namespace dtype {
            template <bool B, typename T>
            struct cond { static constexpr bool value = B; using type = T; };
            template <bool B, typename A, typename C>
            struct eval_if { using type = typename A::type; };
            template <typename A, typename C>
            struct eval_if<false, A, C> { using type = typename C::type; };
            template <typename Head, typename... Tail> struct select {
              using type = typename eval_if<Head::value, Head, select<Tail...>>::type;
            };
            template <typename T> struct select<T> { using type = T; };
            template <typename T> using Real = typename select<
                cond<std::is_same<T, complex<float>>::value, float>,
                cond<std::is_same<T, complex<double>>::value, double>, T>::type;
            }
            """)
        },
        dtypes=COMPLEX,
    ),
    empty_like=Case(
        "*out = phi::EmptyLike<int64_t>(ctx, x);",
        "int64",
        files={
            f"{KERNELS}/empty.h": in_phi("""
            template <typename T, typename Context>
            DenseTensor EmptyLike(const Context& ctx, const DenseTensor& x) {
              DenseTensor t; MetaTensor meta(&t); meta.share_meta(x); ctx.template Alloc<T>(&t);
              return t;
            }
            """)
        },
    ),
    elementwise=Case(
        """
        std::vector<const DenseTensor*> ins = {&x}; std::vector<DenseTensor*> outs = {out};
        funcs::Elementwise<bool>(ctx, ins, &outs, Less<T>());
        """,
        "bool",
        files={
            f"{KERNELS}/elementwise.h": in_phi("""
            namespace funcs {
            template <typename OutT, typename F>
            void Elementwise(const DeviceContext& c, const std::vector<const DenseTensor*>& ins,
                             std::vector<DenseTensor*>* outs, F f) {
              for (int i = 0; i < outs->size(); ++i) c.template Alloc<OutT>((*outs)[i]);
            }
            }
            """)
        },
    ),
)
def test_trees_with_headers_of_their_own(case):
    case.check()
