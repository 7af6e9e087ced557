"""A test of the interpreter is a few lines of C++ and the table that they should give."""

import textwrap
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from autoreg.infer.kernels.analyzer import Analyzer
from autoreg.model.answers import DYNAMIC, UNKNOWN
from autoreg.paddle.checkout import Checkout
from autoreg.source.tree import Tree, as_prefix

KERNELS = "paddle/phi/kernels"
YAML = "paddle/phi/ops/yaml/ops.yaml"
PARAMETERS = "const DenseTensor& x, bool flag, int n, DataType dtype, DenseTensor* out"
HALF = "float, phi::dtype::float16"
COMPLEX = "float, phi::dtype::complex<float>, phi::dtype::complex<double>"


class MemoryTree(Tree):
    def __init__(self, files):
        self.root = Path("memory")
        self._files = {
            path: textwrap.dedent(text).encode() if isinstance(text, str) else text
            for path, text in files.items()
        }

    def files(self, folder):
        return sorted(path for path in self._files if path.startswith(as_prefix(folder)))

    def exists(self, path):
        return path in self._files

    def read(self, path):
        return self._files[path]

    def canonical(self, path):
        return path

    def signature(self, path):
        return str(hash(self._files[path])) if path in self._files else ""


@dataclass(frozen=True)
class Unknown:
    """Expects `unknown`, with `reason` in the note and `at` in the line that it points to."""

    reason: str = ""
    at: str = ""


@dataclass(frozen=True)
class UnknownOr:
    """The truth, for code that the interpreter needn't follow but must not get wrong."""

    expected: object


@dataclass(frozen=True)
class Case:
    """The kernel `probe`, whose context is `ctx`, with `before` above it in namespace `phi`.

    `expected` is for the last output, or is a list for all of them. Each is a dict by kernel dtype,
    or one value for all: a dtype, "T", "unwritten", a rule's phrase, "dynamic" for any rule, or an
    `Unknown`. An answer that rests on an assumption ends in "?". The headers among `files` are
    included. `source` replaces the kernel's whole file.
    """

    body: str
    expected: object = None
    before: str = ""
    parameters: str = PARAMETERS
    dtypes: str = "float, double"
    backend: str = "CPU"
    block: str = ""
    files: dict = field(default_factory=dict)
    source: str = ""
    folder: str = ""

    @property
    def path(self):
        suffix = "cu" if self.backend == "GPU" else "cc"
        return f"{self.folder or f'{KERNELS}/{self.backend.lower()}'}/probe_kernel.{suffix}"

    @property
    def text(self):
        includes = "".join(f'#include "{path}"\n' for path in self.files if path.endswith(".h"))
        macro = "PD_REGISTER_PLUGIN_KERNEL" if self.folder else "PD_REGISTER_KERNEL"
        return textwrap.dedent(self.source) or (
            f"{includes}namespace phi {{\n{textwrap.dedent(self.before)}\n"
            "template <typename T, typename Context>\n"
            f"void ProbeKernel(const Context& ctx, {self.parameters}) {{\n"
            f"{textwrap.dedent(self.body)}\n}}\n}}  // namespace phi\n"
            f"{macro}(probe, {self.backend}, ALL_LAYOUT, phi::ProbeKernel, {self.dtypes}) {{\n"
            f"{textwrap.dedent(self.block)}\n}}\n"
        )

    def open(self, kernel="probe", shortcuts=True):
        """An Analyzer of the case's tree, and the kernel's first registration."""
        checkout = Checkout(MemoryTree({self.path: self.text, **self.files}))
        return Analyzer(checkout, shortcuts=shortcuts), checkout.registrations([kernel])[0]

    def tables(self, kernel="probe", shortcuts=True):
        analyzer, registration = self.open(kernel, shortcuts)
        inference = analyzer.infer(registration)
        assert inference.problem is None
        return [output.inferred for output in inference.outputs]

    def line(self, location):
        tree = MemoryTree({self.path: self.text, **self.files})
        return tree.read(location.file).decode().split("\n")[location.line - 1].strip()

    def check(self):
        """The answer is the same with and without shortcuts."""
        for shortcuts in (True, False):
            self.check_with(shortcuts)

    def check_with(self, shortcuts):
        tables, expected = self.tables(shortcuts=shortcuts), self.expected
        lenient = isinstance(expected, UnknownOr)
        expected = expected.expected if lenient else expected
        if not isinstance(expected, list):
            tables, expected = tables[-1:], [expected]
        for table, wanted in zip(tables, expected, strict=True):
            cells = wanted if isinstance(wanted, dict) else dict.fromkeys(table, wanted)
            assert table.keys() == cells.keys()
            for dtype, answer in table.items():
                excused = lenient and answer.value == UNKNOWN
                self._check_cell(dtype, answer, Unknown() if excused else cells[dtype])

    def _check_cell(self, dtype, answer, wanted):
        assert answer.evidence, "every answer has evidence"
        first = answer.evidence[0]
        assert all(self.line(each.location) for each in answer.evidence)
        shown = f"for {dtype}: {phrase(answer)} ({first.location.line}: {first.note})"
        if isinstance(wanted, Unknown):
            assert answer.value == UNKNOWN, shown
            assert wanted.reason in first.note, shown
            assert wanted.at in self.line(first.location), shown
        elif wanted == DYNAMIC:
            assert answer.value == DYNAMIC, shown
        else:
            wanted = dtype + wanted[1:] if wanted in ("T", "T?") else wanted
            assert phrase(answer) == wanted, shown


def phrase(answer):
    return str(answer.rule or answer.value) + "?" * answer.assumed


def cases(**named):
    """Runs a test once for each `Case`, which it gets as `case`."""
    return pytest.mark.parametrize("case", named.values(), ids=named.keys())


def in_phi(code):
    return f"namespace phi {{\n{textwrap.dedent(code)}\n}}  // namespace phi\n"


def operator(args, output="Tensor(out)", *, data_type="", infer_meta="", inplace=""):
    """The YAML file of the operator `probe`. `infer_meta` is the code of `ProbeInferMeta`."""
    entry = f"- op : probe\n  args : ({args})\n  output : {output}\n"
    entry += "  infer_meta :\n    func : ProbeInferMeta\n  kernel :\n    func : probe\n"
    entry += f"    data_type : {data_type}\n" if data_type else ""
    entry += f"  inplace : ({inplace})\n" if inplace else ""
    return {YAML: entry, "paddle/phi/infermeta/unary.cc": in_phi(infer_meta)}


def dtype_case(code, expression, expected="int32", before=""):
    """The output gets the dtype `expression`. `I32`, `I64` and `B` are short for three dtypes."""
    short = "constexpr auto I32 = DataType::INT32, I64 = DataType::INT64, B = DataType::BOOL;"
    body = f"{textwrap.dedent(code)}\nctx.Alloc(out, {expression});"
    return Case(body, expected, f"{short}\n{textwrap.dedent(before)}")


def flag_case(code, expression, expected=True, before=""):
    """The output is int32 if `expression` holds, and else bool."""
    answer = {True: "int32", False: "bool"}.get(expected, expected)
    return dtype_case(code, f"({expression}) ? I32 : B", answer, before)
