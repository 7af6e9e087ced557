"""`explain --param` for a person: where each backend reads one parameter."""

from collections.abc import Iterator, Sequence

from autoreg.model.plans import Target
from autoreg.model.reads import Read
from autoreg.report.explanation import Side, by_kernel, grouped, heading, indent


def parameter_lines(target: Target, name: str, sides: Sequence[Side]) -> Iterator[str]:
    yield from heading(target)
    for kernel, labelled in by_kernel(sides):
        yield from ["", f"kernel {kernel}, parameter `{name}`"]
        yield from indent(grouped((label, [*_side(side, name)]) for label, side in labelled))


def _side(side: Side, asked: str) -> Iterator[str]:
    if side.checked.problem:
        yield f"can't tell: {side.checked.problem}"
    elif side.parameter is None:
        yield f"has no parameter `{asked}`"
    else:
        if side.parameter != asked:
            yield f"here it is called `{side.parameter}`"
        if not side.reads:
            yield "never read"
        for read in side.reads:
            yield from _read(read)


def _read(read: Read) -> Iterator[str]:
    yield f"{read.location}: {'may be read; lost track: ' if read.unsure else ''}{read.how}"
    for position, condition in enumerate(read.conditions):
        yield f"  {'and' if position else 'only if'} `{condition}`"
    yield from indent(map(str, reversed(read.through)))
