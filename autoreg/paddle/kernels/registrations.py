"""Finds the registrations of one file, with a lexer on its original bytes."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from autoreg.cxx import lexer
from autoreg.cxx.conditions import UndecidedError, build_of
from autoreg.cxx.directives import Macro
from autoreg.cxx.limits import LimitError
from autoreg.cxx.macros import Expander, substitute, tokenize
from autoreg.model.dtypes import DType
from autoreg.model.edits import Edit
from autoreg.model.places import Evidence, Guard, Span
from autoreg.model.registrations import Form, Registration, Wrapper
from autoreg.paddle.kernels.brackets import (
    MOST_VARIANTS,
    TOO_MANY_VARIANTS,
    Bracket,
    merged,
    read_bracket,
)
from autoreg.paddle.kernels.forms import ALL_DTYPE, MACRO_PATTERN, MacroArguments, form_of, head_of
from autoreg.paddle.kernels.scope import MacroScope
from autoreg.paddle.kernels.units import Units
from autoreg.paddle.kernels.wrappers import RegistrationCall, Unwrapper, arguments_of

_CUT_SHORT = "the registration doesn't end: the file is truncated, or nests beyond the limit"


class Scanner:
    """`all_dtypes` writes out `ALL_DTYPE` for a kernel; `shared` is as for `MacroScope`."""

    def __init__(
        self,
        units: Units,
        path: str,
        shared: Mapping[str, Sequence[str]],
        all_dtypes: Callable[[str], tuple[DType, ...]],
    ) -> None:
        self._units = units
        self._unit = units[path]
        self._scope = MacroScope(units, self._unit, shared)
        self._all_dtypes = all_dtypes

    def registrations(self) -> tuple[Registration, ...]:
        names = "|".join([MACRO_PATTERN, *sorted(self._scope.wrappers)])
        code = self._unit.code
        found: list[Registration] = []
        for match in re.finditer(rf"(?:{names})\b", code):
            inside_a_word = lexer.WORD.match(code[match.start() - 1 : match.start()])
            if not inside_a_word and not self._unit.in_directive(match.start()):
                found += self._at(match[0], match.start())
        return tuple(found)

    def written_out(self, use: Span) -> Edit | None:
        """Replace one use of a wrapper by the wrapper's body. None if `#if` has a say in either."""
        unit = self._unit
        name = lexer.tokens(unit.code[use.start : use.end])[0]
        directive = unit.directive_after(use.start)
        try:
            macro = self._scope.macro(name, use.start, unit.directives.guards_at(use.start))
        except UndecidedError:
            return None
        if macro is None or unit.problem or (directive and directive[0] < use.end):
            return None
        call = lexer.blank_comments(unit.text[use.start + len(name) : use.end]).strip()
        body = lexer.blank_splices(self._units[macro.file].text[macro.body_start : macro.end])
        text = substitute(replace(macro, body=body), arguments_of(call)).strip()
        text = "\n".join(row.rstrip() for row in text.split("\n"))
        text += call if macro.parameters is None else ""
        semicolon = text.endswith(("}", ";")) and unit.code.startswith(";", use.end)
        return Edit(replace(use, end=use.end + semicolon), text.encode("latin-1"))

    def _at(self, name: str, offset: int) -> list[Registration]:
        guards = self._unit.directives.guards_at(offset)
        if build_of(()).allows(guards) is False:
            return []
        after = offset + len(name)
        try:
            lists = read_bracket(self._unit, after, "(", guards)
            return [found for each in lists for found in self._variants(name, offset, each)]
        except LimitError as error:
            return self._damaged(name, offset, str(error))

    def _variants(self, name: str, offset: int, arguments: Bracket) -> Iterator[Registration]:
        """One use of a macro, under each `#if` that chooses a definition which it needs."""
        if arguments.text and not arguments.closed:
            yield from self._damaged(name, offset, _CUT_SHORT)
            return
        pending = [arguments]
        for _ in range(MOST_VARIANTS):
            variant = pending.pop()
            try:
                yield from list(self._expanded(name, offset, variant))
            except UndecidedError as open_question:
                for holds in (False, True):
                    guard = Guard(open_question.guard.condition, holds)
                    pending.append(replace(variant, guards=merged(variant.guards, (guard,))))
            if not pending:
                return
        raise LimitError(TOO_MANY_VARIANTS)

    def _expanded(self, name: str, offset: int, arguments: Bracket) -> Iterator[Registration]:
        def wrapper(word: str) -> Macro | None:
            is_wrapper = word in self._scope.wrappers or word in self._scope.shared
            return self._scope.macro(word, offset, arguments.guards) if is_wrapper else None

        outer = wrapper(name)
        if not arguments.text and (outer is None or outer.parameters is not None):
            return
        use = Span(self._unit.path, offset, arguments.end)
        for call in Unwrapper(wrapper).calls(name, arguments_of(arguments.text)):
            registration = self._registration(call, offset, arguments.guards)
            if not lexer.WORD.fullmatch(registration.kernel):
                continue
            if call.holder and call.block:
                yield self._wrapped(registration, call, call.holder, use)
            elif registration.form is Form.FLUID:
                yield registration
            else:
                blocks = read_bracket(self._unit, arguments.end, "{", arguments.guards)
                yield from (self._with_block(registration, block) for block in blocks)

    def _registration(
        self, call: RegistrationCall, offset: int, guards: tuple[Guard, ...]
    ) -> Registration:
        head = self._head(call, offset, guards, anywhere=False)
        if self._strangers(head):
            head = self._head(call, offset, guards, anywhere=True)
        form = form_of(call.macro) or Form.TEMPLATE
        location = self._unit.place(offset)
        problem = self._unit.problem
        if strangers := self._strangers(head):
            problem = problem or Evidence(location, f"`{strangers[0]}` is no known dtype")
        elif not head.types and form is not Form.FLUID:
            problem = problem or Evidence(location, f"{call.macro} has too few arguments")
        names = head.kernel, head.backend, head.layout, call.macro
        dtypes = self._dtypes(head)
        return Registration(
            *names, form, head.function, dtypes, location, offset, guards, problem=problem
        )

    def _head(
        self, call: RegistrationCall, offset: int, guards: tuple[Guard, ...], anywhere: bool
    ) -> MacroArguments:
        """The call's arguments, with macros such as a list of dtypes written out."""
        text = f"({','.join(call.arguments)})"
        if not anywhere and not self._scope.defines_any(text):
            return head_of(call.macro, call.arguments)
        place = self._unit.place(offset)
        expander = Expander(lambda word: self._scope.macro(word, offset, guards, anywhere))
        words = expander.expand(tokenize(text, lambda _: place))
        return head_of(call.macro, arguments_of(" ".join(word.text for word in words)))

    def _strangers(self, head: MacroArguments) -> list[str]:
        return [name for name in head.types if name != ALL_DTYPE and not self._scope.dtype(name)]

    def _dtypes(self, head: MacroArguments) -> tuple[DType, ...]:
        if ALL_DTYPE in head.types:
            return self._all_dtypes(head.kernel)
        return tuple(dict.fromkeys(filter(None, map(self._scope.dtype, head.types))))

    def _with_block(self, registration: Registration, block: Bracket) -> Registration:
        if not block.closed:
            problem = registration.problem or Evidence(registration.location, _CUT_SHORT)
            return replace(registration, guards=block.guards, problem=problem)
        return replace(
            registration,
            guards=block.guards,
            block=Span(self._unit.path, block.start, block.end),
            block_text=block.text,
            block_start=self._unit.place(block.start),
        )

    def _wrapped(
        self, registration: Registration, call: RegistrationCall, holder: Macro, use: Span
    ) -> Registration:
        home = self._units[holder.file]
        return replace(
            registration,
            block=call.block,
            block_text=call.block_text,
            block_start=home.place(call.block.start) if call.block else None,
            wrapper=Wrapper(holder.name, Span(holder.file, holder.start, holder.end), use),
            problem=registration.problem or home.problem,
        )

    def _damaged(self, name: str, offset: int, reason: str) -> list[Registration]:
        """What can be told of a call that can't be read, if that includes the kernel's name."""
        text = self._unit.code[offset + len(name) :].lstrip()
        words = [word.strip() for word in arguments_of(text)[:-1]] or [text[1:].split(")")[0]]
        form = form_of(name)
        head = head_of(name, words) if form else MacroArguments(words[0].strip())
        if not lexer.WORD.fullmatch(head.kernel):
            return []
        location = self._unit.place(offset)
        names = head.kernel, head.backend, head.layout, name
        problem = self._unit.problem or Evidence(location, reason)
        return [
            Registration(*names, form or Form.TEMPLATE, "", (), location, offset, problem=problem)
        ]
