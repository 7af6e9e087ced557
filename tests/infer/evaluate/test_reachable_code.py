"""Code that looks optional but always runs, and code that looks dead but is built."""

from tests.infer.cases import Case, cases


@cases(
    assigned_through_so_not_null=Case(
        """
        *first = x;
        *out = x;
        if (first && out) ctx.Alloc<int64_t>(out);
        """,
        "int64",
        parameters="const DenseTensor& x, DenseTensor* first, DenseTensor* out",
    ),
    onednn_in_a_cpu_kernel=Case(
        """
        #ifdef PADDLE_WITH_DNNL
        ctx.Alloc<int64_t>(out);
        #endif
        """,
        "int64",
    ),
)
def test_reachable_code(case):
    case.check()
