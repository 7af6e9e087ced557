import pytest

from tests.helpers import EXAMPLE, KERNELS, autoreg, kernel_file, replace_in, write_tree

SET = "kernel->OutputAt({}).SetDataType(phi::DataType::{});"
AS_INT = "dev_ctx.template Alloc<int>(out);"
DTYPES = ("float32", "float64")


def test_the_example_has_the_findings_that_its_readme_lists():
    run = autoreg("check", "--format", "json", repo=EXAMPLE)
    found = {
        (site["kernel"], site["backend"], output["index"], output["status"])
        for site in run.json["registrations"]
        for output in site["outputs"]
        if output["status"] != "ok"
    }
    assert (run.code, len(run.json["registrations"])) == (1, 14)
    assert found == {
        *(("topk", backend, 1, "missing") for backend in ("CPU", "GPU", "XPU")),
        *(("unique", backend, 1, "missing") for backend in ("CPU", "GPU")),
        *((kernel, "CPU", 0, "missing") for kernel in ("abs", "logical_and", "logical_or")),
        ("layer_norm", "GPU", 1, "missing"),
    }


@pytest.mark.parametrize(
    ("body", "block", "code", "message"),
    [
        (AS_INT, "", 1, "missing: k (CPU) output 0 `out` is int32, but is registered as the kern"),
        (AS_INT, SET.format(0, "INT64"), 1, "wrong: k (CPU) output 0 `out` is int32, but is regi"),
        (AS_INT, SET.format(0, "UNDEFINED"), 0, "imprecise: k (CPU) output 0 `out` is int32, but"),
        ("Mystery(out);", "", 0, "unknown: k (CPU) output 0 `out` is unknown"),
        ("", SET.format(1, "BOOL"), 1, "wrong: k (CPU) registers output 1, but the kernel has 1 "),
    ],
    ids=["missing", "wrong", "imprecise", "unknown", "past the end"],
)
def test_a_finding_has_a_place_a_claim_and_a_reason(tmp_path, body, block, code, message):
    run = autoreg("check", "k", repo=write_tree(tmp_path, kernel_file("k", body, block=block)))
    head, reason, *_ = run.stdout.splitlines()
    assert run.code == code
    assert head.startswith(f"{KERNELS}/cpu/k_kernel.cc:12: {message}")
    assert reason.startswith(f"  {KERNELS}/cpu/k_kernel.cc:")


def test_a_clean_kernel_prints_only_a_summary():
    run = autoreg("check", "allclose", repo=EXAMPLE)
    assert (run.code, run.stdout) == (0, "")
    assert run.stderr == "Checked 1 registration: no findings.\nUnanalysed: none of 1 output.\n"


def test_an_inexact_name_is_pointed_out():
    assert "`allclose`" in autoreg("check", "all_close", repo=EXAMPLE).stderr
    assert "stands for no kernel" in autoreg("check", "warp_rows", repo=EXAMPLE).stderr


def test_a_long_rule_gets_a_line_of_its_own(tmp_path):
    flag = "count_with_narrow_integers_to_save_some_memory"
    parameters = f"const DenseTensor& x, bool {flag}, DenseTensor* out"
    body = f"if ({flag}) {AS_INT} else dev_ctx.template Alloc<int64_t>(out);"
    write_tree(tmp_path, kernel_file("k", body, parameters=parameters))
    head, rule, *_ = autoreg("check", repo=tmp_path).stdout.splitlines()
    assert "`out` is dynamic, but" in head
    assert rule == f"  rule: int32 if `{flag}`, else int64"


def test_a_rule_that_differs_only_by_the_kernels_dtype_is_said_once(tmp_path):
    body = f"if (flag) {AS_INT} else dev_ctx.template Alloc<T>(out);"
    write_tree(tmp_path, kernel_file("k", body, parameters="bool flag, DenseTensor* out"))
    said = "is dynamic (int32 if `flag`, else the kernel's dtype), but"
    assert said in autoreg("check", repo=tmp_path).stdout


def test_a_kernel_without_a_definition_is_still_listed(tmp_path):
    source = "PD_REGISTER_KERNEL(gone, CPU, ALL_LAYOUT, phi::GoneKernel, float) {}\n"
    write_tree(tmp_path, {f"{KERNELS}/cpu/gone.cc": source})
    (site,) = autoreg("check", "--format", "json", repo=tmp_path).json["registrations"]
    assert "GoneKernel" in site["problem"]["note"]
    assert [output["status"] for output in site["outputs"]] == ["unknown"]


def test_backends_that_disagree_get_a_note(tmp_path):
    cpu = kernel_file("k", AS_INT, block=SET.format(0, "INT32"))
    write_tree(tmp_path, cpu | kernel_file("k", backend="GPU"))
    run = autoreg("check", "--all", repo=tmp_path)
    assert run.code == 0
    assert "note: backends disagree about k output 0 `out`" in run.stdout
    (note,) = autoreg("check", "--format", "json", repo=tmp_path).json["disagreements"]
    assert (note["backends"], note["dtypes"]) == (["CPU", "GPU"], [*DTYPES])


def test_an_existing_undefined_line_gets_its_verdict(example):
    for file in ("cpu/unique_kernel.cc", "gpu/unique_kernel.cu"):
        replace_in(example / KERNELS / file, "{}", "{" + SET.format(1, "UNDEFINED") + "}")
    run = autoreg("check", "unique", repo=example)
    assert run.code == 0
    assert "UniqueInferMeta leaves the dtype unset" in run.stdout
    site, _ = autoreg("check", "unique", "--format", "json", repo=example).json["registrations"]
    counts = site["outputs"][1]
    assert counts["registered"] == counts["inferred"] == {"float32": "dynamic", "int32": "dynamic"}
    assert counts["rules"]["float32"] == "attribute `dtype`"
    assert counts["infer_meta"]["verdict"] == "unset"
