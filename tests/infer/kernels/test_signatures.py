"""Kinds of output, forms of registration, and unusual layouts of a file."""

from tests.infer.cases import KERNELS, Case, Unknown, cases, in_phi

MANY = "const std::vector<const DenseTensor*>& xs, std::vector<DenseTensor*> outs"
COO = "const SparseCooTensor& x, SparseCooTensor* out"


@cases(
    vector_by_index=Case(
        """
        for (size_t i = 0; i < outs.size(); ++i) { if (outs[i]) ctx.template Alloc<int>(outs[i]); }
        """,
        "int32",
        parameters=MANY,
    ),
    vector_by_range=Case(
        "for (auto* out : outs) ctx.template Alloc<int>(out);", "int32", parameters=MANY
    ),
    vector_by_iterator=Case(
        """
        for (auto it = outs.begin(); it != outs.end(); ++it) ctx.template Alloc<int>(*it);
        """,
        "int32",
        parameters=MANY,
    ),
    vector_copied_from_inputs=Case(
        "for (size_t i = 0; i < xs.size(); ++i) *outs.at(i) = *xs[i];", "T", parameters=MANY
    ),
    vector_handed_on=Case(
        "Make(ctx, &outs);",
        "int32",
        before="""
        void Make(const CPUContext& c, std::vector<DenseTensor*>* all) { c.Alloc<int>((*all)[0]); }
        """,
        parameters=MANY,
    ),
    vector_of_mixed_dtypes=Case(
        "ctx.Alloc<T>(outs[0]); ctx.Alloc<int>(outs[1]);",
        Unknown("which of `outs`"),
        parameters=MANY,
    ),
    vector_counts_once=Case(
        "ctx.Alloc<T>(outs[0]); ctx.Alloc<int>(count);",
        ["T", "int32"],
        parameters=MANY + ", DenseTensor* count",
    ),
    const_pointer_is_an_input=Case(
        "ctx.Alloc<int>(out);",
        ["int32"],
        parameters="const DenseTensor* x, DenseTensor const* y, DenseTensor* const out",
    ),
    unnamed=Case(
        "ctx.Alloc<int>(out);", ["unwritten", "int32"], parameters="DenseTensor*, DenseTensor* out"
    ),
    aliased_type=Case(
        "ctx.Alloc<int>(out);",
        ["int32"],
        before="using Tensor = phi::DenseTensor;",
        parameters="const Tensor& x, Tensor* out",
    ),
    selected_rows=Case(
        """
        out->set_rows(x.rows()); auto* value = out->mutable_value(); ctx.Alloc<int>(value);
        """,
        "int32",
        parameters="const SelectedRows& x, SelectedRows* out",
    ),
    selected_rows_copied=Case(
        "Copy(ctx, x.value(), ctx.GetPlace(), false, out->mutable_value());",
        "T",
        parameters="const SelectedRows& x, SelectedRows* out",
    ),
    tensor_array=Case(
        """
        out->resize(x.size()); for (size_t i = 0; i < x.size(); ++i) ctx.Alloc<int>(&out->at(i));
        """,
        "int32",
        parameters="const TensorArray& x, TensorArray* out",
    ),
    sparse_values=Case(
        """
        ctx.Alloc<T>(out->mutable_values()); ctx.Alloc<int64_t>(out->mutable_indices());
        """,
        "T",
        parameters=COO,
    ),
    sparse_members=Case(
        """
        DenseTensor values; ctx.Alloc<bool>(&values);
        out->SetMember(x.indices(), values, x.dims(), true);
        """,
        "bool",
        parameters=COO,
    ),
    sparse_indices_are_not_t=Case(
        "*out = x.indices();",
        "the dtype of input `x.indices`",
        parameters="const SparseCooTensor& x, DenseTensor* out",
    ),
    csr_members=Case(
        "out->SetMember(x.crows(), x.cols(), x.values(), x.dims());",
        "T",
        parameters="const SparseCsrTensor& x, SparseCsrTensor* out",
    ),
)
def test_kinds_of_output(case):
    case.check()


@cases(
    all_dtype=Case(
        "",
        "T",
        source="""
        namespace phi {
        template <typename Context>
        void ProbeKernel(const Context& ctx, const DenseTensor& x, DenseTensor* out) { *out = x; }
        }
        PD_REGISTER_GENERAL_KERNEL(
            probe, CPU, ALL_LAYOUT, phi::ProbeKernel<phi::CPUContext>, ALL_DTYPE) {}
        """,
    ),
    any_backend=Case(
        "",
        "int32",
        source="""
        namespace phi {
        template <typename Context>
        void ProbeKernel(const Context& ctx, DenseTensor* out) { ctx.template Alloc<int>(out); }
        }
        PD_REGISTER_KERNEL_FOR_ALL_BACKEND_DTYPE(probe, STRIDED, phi::ProbeKernel) {}
        """,
    ),
    unformatted=Case(
        "",
        {"float32": "int32"},
        source="""
        namespace phi{template<class U,class D>void ProbeKernel(D const&d,DenseTensor*o){
        if(o)d . template Alloc <
        int > ( o ) ;}}PD_REGISTER_KERNEL(probe,CPU,ALL_LAYOUT,phi::ProbeKernel,float){}
        """,
    ),
    unformatted_reads=Case(
        """
        if(out!=nullptr){out -> Resize({1}) ;DenseTensor&r=*out;ctx.template Alloc<int>(&r);}
        """,
        "int32",
    ),
    helper_in_an_indented_namespace=Case(
        "funcs::Make(ctx, out);",
        "int32",
        files={
            f"{KERNELS}/make.h": in_phi(
                "namespace funcs { void Make(const CPUContext& c, DenseTensor* t); }"
            ),
            f"{KERNELS}/cpu/other.cc": in_phi("""
            namespace funcs {
              void Make(const CPUContext& c, DenseTensor* t) { c.Alloc<int>(t); }
            }
            """),
        },
    ),
    namesake_in_another_namespace=Case(
        "",
        "int32",
        source="""
        namespace phi {
        template <typename T, typename C>
        void ProbeKernel(const C& c, DenseTensor* o) { c.Alloc<T>(o); }
        namespace sr {
        template <typename T, typename C>
        void ProbeKernel(const C& c, DenseTensor* o) { c.Alloc<int>(o); }
        } }
        PD_REGISTER_KERNEL(probe, CPU, ALL_LAYOUT, phi::sr::ProbeKernel, float) {}
        """,
    ),
    trailing_return_and_attributes=Case(
        "Make(ctx, out);",
        "int32",
        before="""
        [[maybe_unused]] static auto Make(const CPUContext& c, DenseTensor* t) noexcept -> void {
          c.Alloc<int>(t);
        }
        """,
    ),
    comparisons_that_look_like_templates=Case("if (n<3 && n>1) ctx.Alloc<int>(out);", "int32"),
    digit_separators=Case("int64_t big = 1'000'000; char c = '\"'; ctx.Alloc<int>(out);", "int32"),
)
def test_layouts(case):
    case.check()
