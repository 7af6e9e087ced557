"""The real executor fails on an InferMeta exactly where autoreg says that it does.

Each function below stands in for the InferMeta of the wheel's `cummax`, whose `indices` become
`UNDEFINED` in the running Paddle.
"""

import pytest

from tests.helpers import autoreg, kernel_file, write_tree
from tests.infer.declared import trees
from tests.real_paddle import static_build

THROWING = {
    "checks_the_axis": 'PADDLE_ENFORCE_LT(axis, x.dims().size(), errors::OutOfRange("axis"));',
    "indexes": "out->set_dims({x.dims().at(axis)});",
    "divides": "out->set_dims({axis / x.numel()});",
}
HARMLESS = {
    "copies": "",
    "checks_an_attribute": 'PADDLE_ENFORCE_LT(axis, 9, errors::OutOfRange("axis"));',
    "bounds_the_rank": 'PADDLE_ENFORCE_LT(x.dims().size(), 9, errors::OutOfRange("rank"));',
    "guards_its_index": "if (x.dims().size() > 1) { out->set_dims({x.dims().at(1)}); }",
    "loops": "for (int i = 0; i < x.dims().size(); ++i) { out->set_dims({x.dims().at(i)}); }",
}
BODIES = THROWING | HARMLESS
PARAMETERS = "const MetaTensor& x, int axis, DataType dtype, MetaTensor* out, MetaTensor* indices"
PROGRAM = {"inputs": {"x": [[2, 3], "float32"]}, "attributes": {"axis": 1, "dtype": 3}}


def source():
    functions = "".join(
        f"void {name}_InferMeta({PARAMETERS}) {{\n  {body}\n  out->share_meta(x);\n"
        "  indices->set_dims(x.dims());\n  indices->set_dtype(dtype);\n}\n"
        for name, body in BODIES.items()
    )
    calls = "".join(
        f'  if (chosen == "{name}") {name}_InferMeta(x, axis, dtype, out, indices);\n'
        for name in BODIES
    )
    return (
        '#include "paddle/phi/core/enforce.h"\n#include "paddle/phi/core/meta_tensor.h"\n'
        f"namespace phi {{\n{functions}void CumWithIndicesInferMeta({PARAMETERS}) {{\n"
        f'  std::string chosen = std::getenv("CHOSEN");\n{calls}}}\n}}\n'
    )


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    files = {trees.INFER_META: source(), trees.YAML: "", **trees.executor()}
    for name in BODIES:
        files |= kernel_file(
            name,
            "dev_ctx.template Alloc<T>(out); dev_ctx.Alloc(indices, dtype);",
            parameters=PARAMETERS.replace("MetaTensor", "DenseTensor"),
            block="kernel->OutputAt(1).SetDataType(phi::DataType::UNDEFINED);",
        )
        files[trees.YAML] += (
            f"- op : {name}\n  args : (Tensor x, int axis, DataType dtype)\n"
            f"  output : Tensor(out), Tensor(indices)\n  infer_meta :\n"
            f"    func : {name}_InferMeta\n  kernel :\n    func : {name}\n    data_type : x\n"
        )
    return write_tree(tmp_path_factory.mktemp("tree"), files)


@pytest.fixture(scope="module")
def errors(paddle, tree, tmp_path_factory):
    job = {"op_type": "cummax", "undefined": [["cummax", 1]], "programs": [PROGRAM]}
    jobs = [job | {"environment": {"CHOSEN": name}} for name in BODIES]
    folder = tmp_path_factory.mktemp("build")
    results = static_build.run_jobs(paddle, jobs, folder, [tree / trees.INFER_META])
    return {name: ran["error"] for name, (ran,) in zip(BODIES, results, strict=True)}


@pytest.mark.parametrize("name", BODIES)
def test_the_fault_is_reported_where_the_executor_fails(tree, errors, name):
    (site,) = autoreg("check", name, "--format", "json", repo=tree).json["registrations"]
    codes = [fault["code"] for fault in site["outputs"][1]["faults"]]
    assert bool(errors[name]) == (name in THROWING), errors[name]
    assert codes == ["undefined-throws"] * (name in THROWING)
