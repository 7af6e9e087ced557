"""Kernels for the gate's tests, and a short form of its results."""

from tests.helpers import KERNELS, autoreg, kernel_file

AS_INT64 = "dev_ctx.template Alloc<int64_t>(out);"
COUNT = f"{KERNELS}/cpu/count_kernel.cc"


def count_kernel(**options):
    """A kernel whose output is int64, and by default not registered so."""
    return kernel_file("count", AS_INT64, **options)


def reported(root, *arguments):
    """The findings of `check`, as sorted `kernel backend status`. The exit status must agree."""
    run = autoreg("check", *arguments, "--format", "json", repo=root)
    found = [
        f"{site['kernel']} {site['backend']} {output['status']}"
        for site in run.json["registrations"]
        for output in site["outputs"]
        if output["status"] != "ok"
    ]
    assert run.code == any(each.endswith(("missing", "wrong")) for each in found)
    return sorted(found)
