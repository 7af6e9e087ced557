"""Plans edits for kernels whose inferred tables are given, so that only the planning is tested."""

import textwrap

from autoreg.check.runner import Runner
from autoreg.cxx.parser import count_errors
from autoreg.infer.kernels.analyzer import Analyzer
from autoreg.model.answers import DYNAMIC, Answer, Inference, Output
from autoreg.model.places import Evidence
from autoreg.model.plans import Target
from autoreg.model.rules import OfAttribute
from autoreg.paddle.checkout import Checkout
from autoreg.paddle.executor.blacklist import NAME
from autoreg.plan.planner import plan
from autoreg.source.tree import WorkTree
from tests.helpers import write_tree

FILE = "paddle/phi/kernels/cpu/op_kernel.cc"
EXECUTOR = "paddle/fluid/framework/new_executor/interpreter/interpreter_util.cc"


class Told(Analyzer):
    """`tables` gives a kernel's outputs, or a function from its registration to them.

    An output is "T", a value for all kernel dtypes, or a dict of the cells that aren't T.
    A value that ends in "?" is assumed.
    """

    def __init__(self, checkout, tables):
        super().__init__(checkout)
        self.tables = tables

    def edited(self, checkout):
        return Told(checkout, self.tables)

    def confirm(self, registration):
        return self.infer(registration)

    def infer(self, registration):
        outputs = self.tables[registration.kernel]
        outputs = outputs(registration) if callable(outputs) else outputs
        return Inference(
            tuple(
                Output(n, f"out{n}", {d: _answer(registration, d, o) for d in registration.dtypes})
                for n, o in enumerate(outputs)
            )
        )


def _answer(registration, dtype, output):
    value = output.get(dtype, "T") if isinstance(output, dict) else output
    return Answer(
        value.rstrip("?").replace("T", dtype),
        (Evidence(registration.location, "told so"),),
        OfAttribute("dtype") if value == DYNAMIC else None,
        assumed=value.endswith("?"),
    )


def runner_for(root, tables):
    runner = Runner(Checkout(WorkTree(root)), cache=False)
    runner.analyzer = Told(runner.checkout, tables)
    return runner


def planned(root, tables, names=None, **options):
    runner = runner_for(root, tables)
    listed = runner.checkout.blacklist.entries if runner.checkout.blacklist else ()
    targets = [Target(n, (n,), listed=(n,) if n in listed else ()) for n in names or tables]
    return plan(runner, targets, **options)


def patched(root, files, tables, names=None, **options):
    """Plan and write. No parse error may be added, and a second run may change nothing."""
    write_tree(root, files)
    (patch,) = planned(root, tables, names, together=True, **options)
    for change in patch.changes:
        assert count_errors(change.after) <= count_errors(change.before)
        (root / change.file).write_bytes(change.after)
    (again,) = planned(root, tables, names, together=True, **options)
    assert again.changes == ()
    return patch


def assert_rewrites(root, before, after, tables, names=None, **options):
    """`before` becomes `after`; returns the first entry."""
    patch = patched(root, {FILE: before}, tables, names, **options)
    assert (root / FILE).read_bytes() == as_bytes(after)
    return patch.entries[0]


def as_bytes(source):
    return source if isinstance(source, bytes) else textwrap.dedent(source).lstrip("\n").encode()


def registration(*rows, dtypes="float, double", name="op"):
    block = "{\n" + "".join(f"  {row}\n" for row in rows) + "}" if rows else "{}"
    return f"PD_REGISTER_KERNEL({name}, CPU, ANY, F, {dtypes}) {block}\n"


def setter(index, dtype):
    argument = f"phi::DataType::{dtype}" if dtype.isupper() else dtype
    return f"kernel->OutputAt({index}).SetDataType({argument});"


def guard(*dtypes):
    tests = (f"kernel_key.dtype() == phi::DataType::{dtype}" for dtype in dtypes)
    return "if (" + " ||\n      ".join(tests) + ") {"


def blacklist(*names):
    rows = ",".join(f'\n    "{name}"' for name in names)
    return f"std::set<std::string> {NAME} = {{{rows}}};\n"
