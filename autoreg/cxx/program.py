"""The files of a codebase, read on demand, and the declarations in them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from typing import Generic, Protocol, TypeVar

from autoreg.cxx import limits, preprocess
from autoreg.cxx.buffer import Buffer
from autoreg.cxx.conditions import Build, UndecidedError, build_of
from autoreg.cxx.directives import Macro
from autoreg.cxx.files import SourceFile
from autoreg.cxx.heads import Head, read_head
from autoreg.cxx.lexer import line_of, words_in
from autoreg.cxx.outline import Declaration, Kind, OutlineError, Outliner, check_nesting
from autoreg.cxx.preprocess import Dialect, Takes
from autoreg.cxx.statements import read_body
from autoreg.cxx.syntax import Statement
from autoreg.model.places import Evidence, Guard

_Result = TypeVar("_Result")
Members = dict[str, list[Declaration]]


class Sources(Protocol):
    def read(self, path: str) -> bytes: ...

    def resolve(self, include: str, includer: str) -> str | None:
        """The file that `#include` names, if it is part of the codebase."""


class DamagedError(Exception):
    """A declaration that is needed comes from a file that can't be trusted."""

    def __init__(self, evidence: Evidence) -> None:
        super().__init__(evidence.note)
        self.evidence = evidence


class _PerBuild(Generic[_Result]):
    """A result per declaration, shared by all builds that take the same `#if` arms in it."""

    def __init__(self, compute: Callable[[Declaration, Takes], _Result]) -> None:
        self._compute = compute
        self._results: dict[Declaration, list[tuple[dict[tuple[Guard, ...], bool], _Result]]] = {}

    def __call__(self, declaration: Declaration, build: Build) -> _Result:
        for asked, result in self._results.get(declaration, ()):
            if not asked or all(build.takes(guards) == taken for guards, taken in asked.items()):
                return result
        asked = {}
        result = self._compute(
            declaration, lambda guards: asked.setdefault(guards, build.takes(guards))
        )
        self._results.setdefault(declaration, []).append((asked, result))
        return result


class Program:
    """`head`, `body` and `members` read a declaration for a build, and may raise UndecidedError.

    `known` gives a file that was masked elsewhere. It is taken over if it has the same bytes.
    `predefined` are the macros of the compiler's command line, each with its text.
    """

    def __init__(
        self,
        sources: Sources,
        dialect: Dialect,
        known: Callable[[str], SourceFile | None] = lambda _: None,
        predefined: Mapping[str, str] | None = None,
    ) -> None:
        self.sources = sources
        self.dialect = dialect
        self.files: dict[str, SourceFile] = {}
        self.declarations: Members = defaultdict(list)
        self.head: Callable[[Declaration, Build], Head] = _PerBuild(self._head)
        self.body: Callable[[Declaration, Build], Statement] = _PerBuild(self._body)
        self.members: Callable[[Declaration, Build], Members] = _PerBuild(self._members)
        self._known = known
        self._macros: dict[str, list[Macro]] = defaultdict(list)
        self.predefined = predefined or {}
        self._macros |= {name: [] for name in self.predefined}
        self._includes: dict[str, list[tuple[str, tuple[Guard, ...]]]] = {}
        self._closures: dict[str, frozenset[str]] = {}
        self._indexed: set[str] = set()
        self._declared: dict[str, list[Declaration]] = {}
        self._unexpanded: dict[str, Evidence] = {}

    def file(self, path: str) -> SourceFile:
        if path not in self.files:
            self.files[path] = self._open(path)
            for macro in self.files[path].buffer.directives.macros:
                if macro.name not in self.dialect.attributes:
                    self._macros[macro.name].append(macro)
        return self.files[path]

    def _open(self, path: str) -> SourceFile:
        data, known = self.sources.read(path), self._known(path)
        return known if known and known.data == data else SourceFile(path, data)

    def includes(self, path: str) -> list[tuple[str, tuple[Guard, ...]]]:
        if path not in self._includes:
            self._includes[path] = [
                (found, include.guards)
                for include in self.file(path).buffer.directives.includes
                if (found := self.sources.resolve(include.path, path))
            ]
        return self._includes[path]

    def include_graph(self) -> dict[str, list[tuple[str, tuple[Guard, ...]]]]:
        """The `includes` of each file whose includes have been followed."""
        return self._includes

    def closure(self, path: str) -> frozenset[str]:
        """`path` and all that it includes in any build."""
        if path not in self._closures:
            seen, pending = {path}, [path]
            while pending:
                for included, _ in self.includes(pending.pop()):
                    if included not in seen:
                        seen |= self._closures.get(included) or {included}
                        if included not in self._closures:
                            pending.append(included)
            self._closures[path] = frozenset(seen)
        return self._closures[path]

    def index(self, paths: frozenset[str]) -> None:
        """Add the declarations of these files, and those that their macro calls produce."""
        for path in paths - self._indexed:
            self._indexed.add(path)
            for declaration in self.declared_in(path)[0]:
                self.declarations[declaration.name].append(declaration)

    def declared_in(self, path: str) -> tuple[list[Declaration], Evidence | None]:
        """A file's declarations with its macro calls expanded, and the call that couldn't be."""
        if path not in self._declared:
            self._declared[path] = self._expanded(self.file(path).declarations)
        return self._declared[path], self._unexpanded.get(path)

    def problems(self, paths: Iterable[str]) -> list[Evidence]:
        """Why declarations of these indexed files may be missing."""
        found = (self.files[path].problem or self.declared_in(path)[1] for path in sorted(paths))
        return list(filter(None, found))

    def _expanded(self, found: list[Declaration], inside: str | None = None) -> list[Declaration]:
        result = []
        for call in found:
            if call.kind is not Kind.MACRO_CALL:
                result.append(call)
            elif call.buffer.rows is None and not self.dialect.opaque.fullmatch(call.name):
                try:
                    result += self._expand_call(call, inside)
                except (limits.LimitError, OutlineError, RecursionError) as error:
                    note = f"`{call.name}` can't be expanded: {error}"
                    if inside:
                        raise DamagedError(Evidence(call.place, note)) from None
                    self._unexpanded.setdefault(call.file, Evidence(call.place, note))
        return result

    def _expand_call(self, call: Declaration, inside: str | None) -> list[Declaration]:
        """What a macro call declares, once for each `#if` variant of the macros involved."""
        found: list[Declaration] = []
        pending: list[tuple[Guard, ...]] = [call.guards]
        for guards in pending:
            build = build_of(guards, len(pending) < 4)
            try:
                buffer = self._prepare(call, call.start, call.end, build.takes)
            except UndecidedError as error:
                condition = error.guard.condition
                pending += [(*guards, Guard(condition, holds)) for holds in (True, False)]
                continue
            outliner = Outliner(buffer, buffer.text, call.file, guards)
            if buffer.rows is not None:
                found += outliner.read(0, len(buffer.text), call.namespace, inside)
        return [declaration for declaration in found if declaration.kind is not Kind.MACRO_CALL]

    def _macro(self, name: str, file: str, line: int, takes: Takes) -> Macro | None:
        """The definition in force at a line: the file's own if it has one, else a header's."""
        if name not in self._macros or self.dialect.opaque.fullmatch(name):
            return None
        visible, text = self.closure(file), self.files[file].buffer.text
        candidates = [macro for macro in self._macros[name] if macro.file in visible]
        own = [
            macro
            for macro in reversed(candidates)
            if macro.file == file
            and macro.line < line
            and (macro.until > len(text) or line < line_of(text, macro.until))
        ]
        if not own:
            lasting = (m for m in candidates if m.file != file and m.until > limits.FILE_BYTES)
            candidates = sorted(lasting, key=lambda macro: (macro.file, macro.start))
            if candidates and candidates[0].parameters is None and len(candidates) > 1:
                return None  # a platform's constant or type name, left as an unknown name
        found = own or candidates
        if name in self.predefined and not any(takes(macro.guards) for macro in found):
            return Macro(name, None, self.predefined[name], 0, 0, 0, line, (), file)
        if len({macro.body.strip() for macro in found}) == 1:
            return found[0]
        return next((macro for macro in found if takes(macro.guards)), None)

    def _prepare(
        self, declaration: Declaration, start: int, end: int, takes: Takes, keep: bool = False
    ) -> Buffer:
        buffer = preprocess.resolve_groups(declaration.buffer, start, end, takes, keep)
        if buffer.rows is None:  # not an expansion itself
            buffer = self.expand(buffer, declaration.file, takes)
        return preprocess.clean(buffer, self.dialect)

    def expand(self, buffer: Buffer, file: str, takes: Takes) -> Buffer:
        """Expand the macros in a piece of `file`."""
        self.closure(file)
        names = set(filter(self._macros.__contains__, words_in(buffer.text)))
        names = {name for name in names if not self.dialect.opaque.fullmatch(name)}
        if not names:
            return buffer
        first = buffer.origin.line
        return preprocess.expand(
            buffer, names, lambda name, row: self._macro(name, file, first + row, takes)
        )

    def _trusted(self, declaration: Declaration) -> SourceFile:
        file = self.files[declaration.file]
        if file.problem:
            raise DamagedError(file.problem)
        return file

    def _structure(self, declaration: Declaration) -> str:
        file = self._trusted(declaration)
        text = file.structure if declaration.buffer is file.buffer else declaration.buffer.text
        check_nesting(declaration, text)
        return text

    def _head(self, declaration: Declaration, takes: Takes) -> Head:
        self._trusted(declaration)
        whole = declaration.body < 0 or declaration.kind is Kind.VARIABLE
        end = declaration.end if whole else declaration.body
        return read_head(declaration, self._prepare(declaration, declaration.start, end, takes))

    def _body(self, declaration: Declaration, takes: Takes) -> Statement:
        self._structure(declaration)
        return read_body(self._prepare(declaration, declaration.body, declaration.end, takes, True))

    def _members(self, declaration: Declaration, _: Takes) -> Members:
        outliner = Outliner(declaration.buffer, self._structure(declaration), declaration.file)
        span = declaration.body + 1, declaration.end - 1
        try:
            found = outliner.read(*span, declaration.namespace, declaration.name)
        except OutlineError as error:
            place = declaration.buffer.place(error.offset)
            raise DamagedError(Evidence(place, f"class `{declaration.name}` {error}")) from None
        members: Members = {}
        for member in self._expanded(found, declaration.name):
            member.member = True
            members.setdefault(member.name, []).append(member)
        return members
