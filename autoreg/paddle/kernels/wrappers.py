"""Follows a macro call down to the registration macros that it stands for.

    #define REGISTER_COMPARE(name, func) \\
      PD_REGISTER_KERNEL(name##_raw, CPU, ALL_LAYOUT, phi::func##RawKernel, float) {}
    REGISTER_COMPARE(equal, Equal)
"""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from autoreg.cxx import lexer, limits
from autoreg.cxx.directives import Macro
from autoreg.cxx.macros import parameter_names, substitute
from autoreg.model.places import Span
from autoreg.paddle.kernels.brackets import bracket_at
from autoreg.paddle.kernels.forms import PHI_MACROS, form_of

_NAME = re.compile(r"\w+(?:\s*##\s*\w+)*")


@dataclass(frozen=True, slots=True)
class RegistrationCall:
    """A call of a registration macro. `holder` is the `#define` with its block, if one has it."""

    macro: str
    arguments: tuple[str, ...]
    holder: Macro | None = None
    block: Span | None = None
    block_text: str = "{}"


def arguments_of(text: str) -> tuple[str, ...]:
    """The arguments in `(a, b)`; those that there are, if the list is cut short."""
    split = lexer.split_arguments(text, 0)
    if split is None:
        return tuple(text[1:].split(","))
    return tuple(text[start:end] for start, end in split[0])


class Unwrapper:
    """`find` gives the definition of a wrapper macro, and None for any other name."""

    def __init__(self, find: Callable[[str], Macro | None]) -> None:
        self._find = find
        self._budget = limits.MACRO_TOKENS

    def calls(
        self, name: str, arguments: Sequence[str], active: frozenset[str] = frozenset()
    ) -> list[RegistrationCall]:
        macro = self._wrapper(name, active)
        if macro is None:
            return [RegistrationCall(name, tuple(arguments))] if form_of(name) else []
        self._budget -= len(macro.body.split()) + sum(map(len, arguments))
        if self._budget < 0 or len(active) > limits.MACRO_DEPTH:
            raise limits.LimitError(f"macro {name} expands beyond the limit")
        if macro.parameters is None and _NAME.fullmatch(macro.body.strip()):
            return self.calls(macro.body.strip(), arguments, active | {name})
        return list(self._calls_in(macro, arguments, active | {name}))

    def _wrapper(self, name: str, active: frozenset[str]) -> Macro | None:
        return None if name in PHI_MACROS or name in active else self._find(name)

    def _calls_in(
        self, macro: Macro, arguments: Sequence[str], active: frozenset[str]
    ) -> Iterator[RegistrationCall]:
        def filled(piece: str) -> str:
            return substitute(replace(macro, body=piece), arguments)

        body, position, variable = macro.body, 0, parameter_names(macro)
        while word := _NAME.search(body, position):
            is_fixed = word[0].isidentifier() and word[0] not in variable
            name, position = word[0] if is_fixed else filled(word[0]), word.end()
            if not form_of(name) and self._wrapper(name, active) is None:
                continue
            inner = bracket_at(body, position, "(")
            calls = self.calls(name, arguments_of(filled(inner.text)), active)
            block = bracket_at(body, inner.end, "{")
            position = inner.end
            if calls and calls[-1].block is None and block.closed:
                start, position = macro.body_start + block.start, block.end
                span = Span(macro.file, start, start + len(block.text))
                calls[-1] = RegistrationCall(
                    calls[-1].macro, calls[-1].arguments, macro, span, filled(block.text)
                )
            yield from calls
