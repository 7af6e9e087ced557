"""Repairs in the body of an InferMeta that serves one operator."""

import pytest

from tests.helpers import kernel_file
from tests.plan.repair.support import (
    ALLOC,
    HEADER,
    SOURCE,
    TO_FLOAT,
    YAML,
    Patched,
    entry,
    faults,
    infer_metas,
    operators,
)

DIMS = "out->set_dims(x.dims());"
COPY = "out->set_dtype(x.dtype());"
INT64 = "out->set_dtype(phi::DataType::INT64);"
IS_INT = "x.dtype() == phi::DataType::INT32 || x.dtype() == phi::DataType::INT64"
TO_FLOAT32 = f"if ({IS_INT}) {{ out->set_dtype(phi::DataType::FLOAT32); }}"
OWN, WIDE = ALLOC.format("T"), ALLOC.format("int64_t")

CASES = {
    "beside the dims": (OWN, f"{DIMS}\nout->share_lod(x);", f"{DIMS} {COPY} out->share_lod(x);"),
    "a constant": (WIDE, DIMS, f"{DIMS} {INT64}"),
    "in each arm": (
        OWN,
        f"if (x.numel()) {{\n  {DIMS}\n  return;\n}}\n{DIMS}",
        f"{COPY} if (x.numel()) {{ {DIMS} return; }} {DIMS}".replace(
            COPY, f"if (out) {{ {COPY} }}"
        ),
    ),
    "inside the null test": (OWN, f"if (out) {{\n  {DIMS}\n}}", f"if (out) {{ {DIMS} {COPY} }}"),
    "after a braceless if": (OWN, f"if (out) {DIMS}", f"if (out) {DIMS} if (out) {{ {COPY} }}"),
    "the arm that lacks it": (
        OWN,
        f"if (x.numel()) {{\n  {DIMS}\n  {COPY}\n}} else {{\n  {DIMS}\n}}",
        f"if (x.numel()) {{ {DIMS} {COPY} }} else {{ {DIMS} {COPY} }}",
    ),
    "a wrong argument": (WIDE, f"{COPY}  // why\n{DIMS}", f"{INT64} // why {DIMS}"),
    "a wrong choice": (
        WIDE,
        f"if (x.numel()) {{\n  {COPY}\n}} else {{\n  out->set_dtype(DataType::BOOL);\n}}\n{DIMS}",
        f"{INT64} {DIMS}",
    ),
    "after share_meta": (WIDE, "out->share_meta(x);", f"out->share_meta(x); {INT64}"),
    "a guard after share_meta": (
        TO_FLOAT,
        "out->share_meta(x);",
        f"out->share_meta(x); {TO_FLOAT32}",
    ),
    "a guard with its else": (TO_FLOAT, COPY, f"{TO_FLOAT32} else {{ {COPY} }}"),
    "a variable stays in use": (
        TO_FLOAT,
        "auto kind = x.dtype();\nout->set_dtype(kind);",
        f"auto kind = x.dtype(); out->set_dtype(kind); {TO_FLOAT32}",
    ),
}


@pytest.mark.parametrize(("kernel", "before", "after"), CASES.values(), ids=CASES)
def test_the_statement_goes_where_a_maintainer_would_put_it(tmp_path, kernel, before, after):
    done = Patched(
        tmp_path, operators("PickInferMeta", pick=kernel) | infer_metas(PickInferMeta=before)
    )
    assert done.status == "ready"
    assert f"MetaTensor* out) {{ {after} }} }} // namespace" in done.code(SOURCE)
    assert {YAML, HEADER}.isdisjoint(done.changed)
    assert faults(tmp_path, "pick") == []


@pytest.mark.parametrize(
    ("function", "dtypes"),
    [("ToReal", "float, phi::dtype::complex<double>"), ("ToComplex", "float, double")],
)
def test_real_and_complex_are_said_by_name(tmp_path, function, dtypes):
    kernel = f"dev_ctx.Alloc(out, phi::dtype::{function}(x.dtype()));"
    files = operators("PickInferMeta", dtypes, pick=kernel) | infer_metas(PickInferMeta=COPY)
    code = Patched(tmp_path, files).code(SOURCE)
    assert f"out->set_dtype(phi::dtype::{function}(x.dtype()));" in code
    assert '#include "paddle/phi/common/type_traits.h"' in code


def test_a_gradient_takes_the_dtype_of_its_input(tmp_path):
    inputs = "const DenseTensor& x, const DenseTensor& out_grad, DenseTensor* x_grad"
    files = kernel_file("pick_grad", "dev_ctx.template Alloc<T>(x_grad);", parameters=inputs)
    files[YAML] = (
        "- backward_op : pick_grad\n  forward : pick (Tensor x) -> Tensor(out)\n"
        "  args : (Tensor x, Tensor out_grad)\n  output : Tensor(x_grad)\n"
        "  infer_meta :\n    func : PickGradInferMeta\n"
        "  kernel :\n    func : pick_grad\n    data_type : out_grad\n"
    )
    parameters = "const MetaTensor& x, const MetaTensor& dout, MetaTensor* dx"
    files |= infer_metas(parameters, PickGradInferMeta="if (dx) {\n  dx->set_dims(x.dims());\n}")
    assert "dx->set_dtype(x.dtype());" in Patched(tmp_path, files, ["pick_grad"]).code(SOURCE)


def test_an_input_of_unknown_dtype_is_not_taken_for_the_kernels(tmp_path):
    inputs = "const DenseTensor& index, const DenseTensor& x, DenseTensor* out"
    files = kernel_file("pick", OWN, parameters=inputs)
    files[YAML] = entry("pick", "PickInferMeta\n    param : [index]", "Tensor index, Tensor x")
    files[YAML] += "    data_type : x\n"
    files |= infer_metas("const MetaTensor& index, MetaTensor* out", PickInferMeta="")
    done = Patched(tmp_path, files)
    assert (done.status, done.changed) == ("blocked", set())
    assert "none of its arguments is known to have the kernel's dtype" in done.todo


def test_where_backends_differ_only_the_other_outputs_are_repaired(tmp_path):
    inputs = "const DenseTensor& x, DenseTensor* out, DenseTensor* count"
    count = "dev_ctx.template Alloc<int>(count);"
    files = kernel_file("pick", ALLOC.format("float") + count, parameters=inputs)
    files |= kernel_file("pick", OWN + count, parameters=inputs, backend="GPU")
    files[YAML] = entry("pick", "PickInferMeta", output="Tensor(out), Tensor(count)")
    files |= infer_metas(inputs.replace("Dense", "Meta"), PickInferMeta=COPY)
    done = Patched(tmp_path, files)
    assert done.status == "partial"
    assert f"{{ {COPY} if (count) {{ count->set_dtype(phi::DataType::INT32); }} }}" in done.code(
        SOURCE
    )
    (todo,) = done.entry["todo"]
    assert todo.startswith(f"{SOURCE}:6: ")
    assert todo.endswith("as CPU produces float32 and GPU float64, and it serves both")


def test_a_kernel_against_both_declarations_is_patched_with_a_doubt(tmp_path):
    done = Patched(
        tmp_path, operators("PickInferMeta", pick=WIDE) | infer_metas(PickInferMeta=COPY)
    )
    (doubt,) = done.entry["doubts"]
    assert done.status == "ready"
    assert doubt.startswith("paddle/phi/kernels/cpu/pick_kernel.cc:7: the kernel `pick` may be")


def test_an_ignore_comment_keeps_the_patch_out(tmp_path):
    body = f"// autoreg: ignore[infermeta](a pass sets it)\n{DIMS}"
    done = Patched(tmp_path, operators("PickInferMeta", pick=OWN) | infer_metas(PickInferMeta=body))
    assert (done.status, done.changed) == ("nothing", set())


def test_a_function_that_another_kernel_calls_is_not_corrected(tmp_path):
    files = operators("PickInferMeta", pick=WIDE) | infer_metas(PickInferMeta=COPY)
    body = "MetaTensor meta(out); PickInferMeta(x, &meta); dev_ctx.Alloc(out, out->dtype());"
    files |= kernel_file("other", body, prelude=f'#include "{HEADER}"')
    done = Patched(tmp_path, files)
    assert done.status == "ready"
    assert faults(tmp_path, "pick", "other") == []


def test_an_optional_input_is_not_tested_twice(tmp_path):
    inputs = "const DenseTensor& x, const paddle::optional<DenseTensor>& bias, DenseTensor* out"
    files = kernel_file("pick", f"if (bias) {{ {OWN} }}", parameters=inputs)
    more = "    data_type : x\n  optional : bias\n"
    files[YAML] = entry("pick", "PickInferMeta", "Tensor x, Tensor bias", "Tensor(bias_grad)", more)
    parameters = "const MetaTensor& x, const MetaTensor& bias, MetaTensor* out"
    files |= infer_metas(parameters, PickInferMeta=f"if (out && bias) {{\n  {DIMS}\n}}")
    code = Patched(tmp_path, files).code(SOURCE)
    assert f"bias) {{ {DIMS} out->set_dtype(bias.dtype()); }}" in code


def test_a_dtype_that_the_kernel_computes_in_is_not_changed(tmp_path):
    kernel = f"if (x.numel() > 9) {{ dev_ctx.Alloc(out, out->dtype()); }} else {{ {OWN} }}"
    files = operators("PickInferMeta", "int", pick=OWN) | infer_metas(PickInferMeta=INT64)
    done = Patched(tmp_path, files | kernel_file("pick", kernel, dtypes="int", backend="GPU"))
    assert SOURCE not in done.changed
    assert "result would change" in done.todo


def test_a_rule_with_many_cases_is_left_to_a_person(tmp_path):
    types = ("bool", "int8_t", "int16_t", "int", "int64_t", "double")
    kernel = "".join(f"if (mode == {n}) {{ {ALLOC.format(t)} }}" for n, t in enumerate(types))
    inputs = "const DenseTensor& x, int mode, DenseTensor* out"
    files = kernel_file("pick", kernel, parameters=inputs)
    files[YAML] = entry("pick", "PickInferMeta", "Tensor x, int mode")
    done = Patched(
        tmp_path, files | infer_metas(inputs.replace("Dense", "Meta"), PickInferMeta=COPY)
    )
    assert SOURCE not in done.changed
    assert "too many cases" in done.todo


def test_a_backend_that_keeps_infer_metas_dtype_follows_the_repair(tmp_path):
    files = operators("PickInferMeta", pick=WIDE) | infer_metas(PickInferMeta=DIMS)
    files |= kernel_file("pick", "dev_ctx.Alloc(out, out->dtype());", backend="GPU")
    done = Patched(tmp_path, files)
    assert done.status == "ready"
    assert "INT64" in done.code("paddle/phi/kernels/gpu/pick_kernel.cu")


def test_an_optional_input_tells_the_kernels_dtype_only_where_it_is_there(tmp_path):
    inputs = "const DenseTensor& x, const paddle::optional<DenseTensor>& w, DenseTensor* out"
    kernel = f"x.data<int>(); if (w) {{ w->data<T>(); {TO_FLOAT} }} else {{ {WIDE} }}"
    files = kernel_file("pick", kernel, parameters=inputs, dtypes="float, double, int")
    files[YAML] = entry("pick", "PickInferMeta", "Tensor x, Tensor w", more="  optional : w\n")
    parameters = "const MetaTensor& x, const MetaTensor& w, MetaTensor* out"
    done = Patched(tmp_path, files | infer_metas(parameters, PickInferMeta=COPY))
    assert done.status == "ready"
    assert "out) { if (w) { out->set_dtype(w.dtype() == phi::DataType::INT32" in done.code(SOURCE)
