"""Operators that are registered by hand under `paddle/fluid/operators`.

DECLARE_INFER_SHAPE_FUNCTOR(sort, SortFunctor, PD_INFER_META(phi::SortInferMeta));
REGISTER_OPERATOR(sort, ops::SortOp, ops::SortOpMaker, SortFunctor);

A functor among the arguments takes the place of the class's own `InferShape` method.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from autoreg.cxx.lexer import blank_literals, closing, decode, line_of
from autoreg.model.places import Location, Span
from autoreg.source.tree import Tree

FOLDER = "paddle/fluid/operators"

REGISTRATION = re.compile(r"REGISTER_OP(?:ERATOR|_WITHOUT_GRADIENT)\s*\(\s*(\w+)\s*,([^()]*)\)?")
_NAMED = re.compile(rb"(?:_OPERATOR|_OP_WITHOUT_GRADIENT|_INFER_SHAPE_FUNCTOR)\s*\(\s*(\w+)\s*,")
_FUNCTOR = re.compile(
    r"DECLARE_INFER_SHAPE_FUNCTOR\s*\(\s*(\w+)\s*,\s*(\w+)\s*,\s*PD_INFER_META\s*\(\s*([\w:]+)"
)
_BODY = re.compile(r"[^;{]*\{")
_INFER_META_CALL = re.compile(r"\b(\w+InferMeta)\s*\(")
_INCLUDE = re.compile(rf'#\s*include\s*"({FOLDER}/[^"]+)"'.encode())


@dataclass(frozen=True, slots=True)
class FluidOp:
    """`location` is that of the hand-written `method`, or of the functor for `infer_meta`.

    `call` is the `REGISTER_OPERATOR(...)`, and `classes` are its arguments after the op type.
    """

    location: Location
    infer_meta: str | None = None
    method: str | None = None
    called: tuple[str, ...] = ()  # the InferMeta functions that the method calls
    call: Span | None = None
    classes: tuple[str, ...] = ()

    @property
    def owner(self) -> str:
        """The class that has the method."""
        return (self.method or "").partition("::")[0]


class FluidOps:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._texts: dict[str, str] = {}
        self._found: dict[str, FluidOp | None] = {}

    @cached_property
    def files(self) -> list[str]:
        return [path for path in self._tree.files(FOLDER) if path.endswith(".cc")]

    def find(self, op_type: str) -> FluidOp | None:
        """What infers the shapes of `op_type`, unless that is left to generated code."""
        if op_type not in self._found:
            found = (self._find_in(path, op_type) for path in self._index.get(op_type, ()))
            self._found[op_type] = next(filter(None, found), None)
        return self._found[op_type]

    def using(self, infer_meta: str) -> list[str]:
        """The op types whose functor runs a function of this unqualified name."""
        word = infer_meta.encode()
        return [
            op_type
            for op_type, paths in self._index.items()
            if any(word in self._tree.read(path) for path in paths)
            and (found := self.find(op_type))
            and (found.infer_meta or "").rpartition("::")[2] == infer_meta
        ]

    @cached_property
    def _index(self) -> dict[str, list[str]]:
        self._tree.prefetch(self.files)
        index: dict[str, list[str]] = {}
        for path in self.files:
            for name in dict.fromkeys(_NAMED.findall(self._tree.read(path))):
                index.setdefault(name.decode(), []).append(path)
        return index

    def code(self, path: str) -> str:
        """A file without its comments."""
        if path not in self._texts:
            self._texts[path] = blank_literals(decode(self._tree.read(path)))
        return self._texts[path]

    def _find_in(self, path: str, op_type: str) -> FluidOp | None:
        text = self.code(path)
        call = next((each for each in REGISTRATION.finditer(text) if each[1] == op_type), None)
        classes = classes_of(call) if call else ()
        span = Span(path, *call.span()) if call else None
        for functor in _FUNCTOR.finditer(text):
            if functor[2] in classes if call else functor[1] == op_type:
                location = Location(path, line_of(text, functor.start()))
                infer_meta = functor[3].lstrip(":").removeprefix("phi::")
                return FluidOp(location, infer_meta, call=span, classes=classes)
        methods = (self._method(path, name, frozenset()) for name in reversed(classes))
        found = next(filter(None, methods), None)
        return found and replace(found, call=span, classes=classes)

    def _method(self, path: str, name: str, seen: frozenset[str]) -> FluidOp | None:
        """The method of class `name`, or of a base of it, that takes an `InferShapeContext`."""
        method = r"(InferShape|operator\s*\(\))\s*\([\w\s:]*InferShapeContext\b"
        for file in self.with_headers(path):
            text = self.code(file)
            if found := re.search(rf"{name}::{method}[^;{{]*\{{", text):
                return _hand_written(name, found, file)
            head = re.search(rf"(?:class|struct)\s+{name}\b([^;{{]*)\{{", text)
            if head is None:
                continue
            end = closing(text, head.end() - 1) or len(text)
            if found := re.compile(method).search(text, head.end(), end):
                return _hand_written(name, found, file)
            for base in re.findall(r"public\s+(?:\w*::)*(\w+)", head[1]):
                if base not in seen and (inherited := self._method(path, base, seen | {base})):
                    return inherited
        return None

    def with_headers(self, path: str) -> Iterator[str]:
        """A file, and the headers of operators that it includes."""
        files = [path]
        for file in files:
            yield file
            headers = (decode(name) for name in _INCLUDE.findall(self._tree.read(file)))
            files += [name for name in headers if name not in files and self._tree.exists(name)]


def classes_of(registration: re.Match[str]) -> tuple[str, ...]:
    return tuple(re.findall(r"(\w+)\s*(?:<[^<>]*>\s*)?(?:,|$)", registration[2]))


def _hand_written(owner: str, found: re.Match[str], file: str) -> FluidOp:
    text = found.string
    body = _BODY.match(text, found.end() - 1)
    end = (body and closing(text, body.end() - 1)) or found.end()
    return FluidOp(
        Location(file, line_of(text, found.start())),
        method=f"{owner}::{''.join(found[1].split())}",
        called=tuple(dict.fromkeys(_INFER_META_CALL.findall(text, found.end(), end))),
    )
