"""Evaluating a registration's block."""

from autoreg.cxx import preprocess
from autoreg.cxx.buffer import Buffer
from autoreg.cxx.lexer import blank_literals
from autoreg.cxx.statements import read_body
from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.state import PathState
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import Cell, Pointer
from autoreg.infer.evaluate import statements
from autoreg.infer.kernels.runs import guarded
from autoreg.infer.runtime import tensor_dtypes
from autoreg.infer.runtime.call_sites import CallSite, NativeObject
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.signals import GiveUp, PathEnds
from autoreg.model.answers import DYNAMIC, UNKNOWN, Declared
from autoreg.model.dtypes import DType
from autoreg.model.registrations import Registration


class _Definition(NativeObject):
    """What `OutputAt(i)` or `InputAt(i)` returns. Its field `dtype` starts as the kernel's."""

    followed = True

    def __init__(self) -> None:
        self.dtype, self.is_set = Cell(terms.KERNEL), Cell(False)
        self.dtype.serial = self.is_set.serial = -1  # older than any branch, though made on use

    def call(self, m: Machine, site: CallSite) -> Value:
        if site.word == "SetDataType" and site.values:
            m.write(self.dtype, tensor_dtypes.as_dtype(m, site.values[0]))
            m.write(self.is_set, True)
        return self

    def field(self, m: Machine, word: str) -> Value:
        return self.dtype if word == "dtype" else super().field(m, word)


class _Kernel(NativeObject):
    followed = True

    def __init__(self) -> None:
        self.definitions: dict[tuple[str, int], _Definition] = {}

    def call(self, m: Machine, site: CallSite) -> Value:
        if site.word not in ("OutputAt", "InputAt"):
            return terms.opaque()
        index = m.state.constant(site.values[0]) if site.values else None
        if not isinstance(index, int):
            raise GiveUp(m.evidence(f"the index of this `{site.word}` can't be evaluated"))
        return self.definitions.setdefault((site.word, index), _Definition())


class _Key(NativeObject):
    def call(self, m: Machine, site: CallSite) -> Value:
        return terms.KERNEL if site.word == "dtype" else terms.opaque()


def read_block(m: Machine, registration: Registration) -> Declared:
    kernel = _Kernel()
    m.move_to(registration.block_start or registration.location)
    m.scope.names.update(kernel=Cell(Pointer(kernel)), kernel_key=Cell(_Key()))
    try:
        guarded(m, lambda: _run(m, registration))
    except GiveUp as error:
        return Declared({}, {}, error.evidence)
    except PathEnds:
        return Declared({}, {}, m.evidence("this block always throws"))
    tables: dict[str, dict[int, dict[DType, str]]] = {"OutputAt": {}, "InputAt": {}}
    for (side, index), definition in sorted(kernel.definitions.items()):
        cells = {each: _cell(m, definition, each) for each in registration.dtypes}
        tables[side][index] = {dtype: value for dtype, value in cells.items() if value}
    return Declared(tables["OutputAt"], tables["InputAt"])


def _run(m: Machine, registration: Registration) -> None:
    buffer = Buffer(blank_literals(registration.block_text), m.place)
    where = Buffer(buffer.text, registration.location)
    expanded = m.program.expand(where, registration.location.file, m.build.takes)
    body = read_body(preprocess.clean(buffer if expanded is where else expanded, m.program.dialect))
    m.catching("return", lambda: statements.execute(m, body))


def _cell(m: Machine, definition: _Definition, dtype: DType) -> str | None:
    state = PathState(frozenset([dtype]), {}, {})
    value = state.narrow(m.read(definition.dtype))
    if value is terms.KERNEL:
        return None if state.decide(logic.truth(m.read(definition.is_set))) is False else dtype
    value = state.constant(value)
    if value is terms.UNDEFINED:
        return DYNAMIC
    return value.args[0] if isinstance(value, Term) and value.op == "dtype" else UNKNOWN
