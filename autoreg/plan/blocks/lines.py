"""The simplest statements that give one output a table of dtypes."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass

from autoreg.model import dtypes
from autoreg.model.answers import DYNAMIC
from autoreg.model.dtypes import DType

KEY = "kernel_key.dtype()"
INDENT = "  "

# None marks a kernel dtype that no new line may apply to.
Wanted = Mapping[DType, str | None]

_FUNCTIONS: dict[str, Callable[[DType], DType]] = {
    KEY: str,
    f"phi::dtype::ToReal({KEY})": dtypes.to_real,
    f"phi::dtype::ToComplex({KEY})": dtypes.to_complex,
}


@dataclass(frozen=True, slots=True)
class Line:
    """A call of `SetDataType`, under a guard on the kernel dtypes `when` if there are any."""

    index: int
    argument: str
    when: tuple[DType, ...] = ()

    @property
    def statement(self) -> str:
        return f"kernel->OutputAt({self.index}).SetDataType({self.argument});"

    @property
    def rows(self) -> list[str]:
        if not self.when:
            return [self.statement]
        return [f"if ({condition(self.when)}) {{", INDENT + self.statement, "}"]


def condition(when: Iterable[DType]) -> str:
    return " || ".join(f"{KEY} == {dtypes.to_enum(dtype)}" for dtype in in_order(when))


def in_order(some: Iterable[DType]) -> tuple[DType, ...]:
    return tuple(sorted(some, key=dtypes.ALL_DTYPES.index))


def simplest(index: int, wanted: Wanted, faults: Collection[DType]) -> list[Line]:
    """What to append to a block that has the wrong dtype for `faults` and is otherwise right."""
    options = [_guarded(index, wanted, set(faults))]
    if None not in wanted.values():
        for argument, fitting in _arguments(wanted):
            options.append(
                [Line(index, argument), *_guarded(index, wanted, wanted.keys() - fitting)]
            )
    return min(options, key=lambda lines: (len(lines), sum(len(line.when) for line in lines)))


def argument_for(wanted: Wanted) -> str | None:
    """The one expression that is right for every kernel dtype, if there is one."""
    return next((text for text, fitting in _arguments(wanted) if len(fitting) == len(wanted)), None)


def _guarded(index: int, wanted: Wanted, rest: set[DType]) -> list[Line]:
    lines = []
    while rest:
        part = {dtype: wanted[dtype] for dtype in in_order(rest)}
        argument, fitting = max(_arguments(part), key=lambda option: len(option[1]))
        lines.append(Line(index, argument, in_order(fitting)))
        rest = rest - fitting
    return lines


def _arguments(wanted: Wanted) -> Iterator[tuple[str, set[DType]]]:
    """Expressions, the plainest first, each with the kernel dtypes that it is right for."""
    for constant in dict.fromkeys(filter(None, wanted.values())):
        text = "phi::DataType::UNDEFINED" if constant == DYNAMIC else dtypes.to_enum(constant)
        yield text, {dtype for dtype, value in wanted.items() if value == constant}
    for text, function in _FUNCTIONS.items():
        yield text, {dtype for dtype, value in wanted.items() if value == function(dtype)}
