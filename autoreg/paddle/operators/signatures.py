"""The `*_sig.cc` files, which say in C++ which kernels an operator runs.

KernelSignature SortOpArgumentMapping(const ArgumentMappingContext& ctx) {
  return KernelSignature("sort_raw", {"X"}, {"axis"}, {"Out"});
}
PD_REGISTER_BASE_KERNEL_NAME(sort_v2, sort);
PD_REGISTER_ARG_MAPPING_FN(sort_v2, phi::SortOpArgumentMapping);
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from autoreg.cxx.lexer import blank_literals, closing, decode, line_of
from autoreg.model.operators import Signature
from autoreg.model.places import Location, Span
from autoreg.source.tree import Tree

FOLDERS = ("paddle/phi/ops/compat", "paddle/fluid/operators/ops_signature")

_BASE_NAME = re.compile(r"PD_REGISTER_BASE_KERNEL_NAME\s*\(\s*(\w+)\s*,\s*(\w+)")
_MAPPING = re.compile(r"PD_REGISTER_ARG_MAPPING_FN\s*\(\s*(\w+)\s*,[\s\w:]*?(\w+)\s*\)")
_FUNCTION = re.compile(r"KernelSignature\s+(\w+)\s*\([^()]*Context[\s&]*(\w*)[^()]*\)\s*\{")
_CONSTRUCTION = re.compile(r"KernelSignature(?:\s+\w+)?\s*[({]")
_ARGUMENT = re.compile(r"(?:[^,(){}]|\([^()]*\)|\{[^{}]*\})+")
_STRING = re.compile(r'"([^"]*)"')
_QUOTED_WORD = re.compile(r'"(\w+)(?=")')
_NO_KERNEL = "unregistered"


@dataclass(frozen=True, slots=True)
class MappingFunction:
    """The function that picks an op type's signature. `body` has its braces, `code` their text."""

    context: str
    body: Span
    code: str

    @property
    def may_find_no_kernel(self) -> bool:
        return f'"{_NO_KERNEL}"' in self.code

    @property
    def minds_infer_shape(self) -> bool:
        return "IsForInferShape" in self.code


def names_by_role(signature: Signature) -> dict[str, tuple[str, ...]]:
    roles = signature.inputs, signature.attributes, signature.outputs
    return dict(zip(("input", "attribute", "output"), roles, strict=True))


class Signatures:
    """Files are read closely when they are needed."""

    def __init__(self, tree: Tree) -> None:
        self.files = [p for folder in FOLDERS for p in tree.files(folder) if p.endswith(".cc")]
        self._tree = tree
        self._texts: dict[str, str] = {}
        self._parsed: dict[str, list[Signature]] = {}
        tree.prefetch(self.files)

    @cached_property
    def base_names(self) -> list[tuple[str, str]]:
        """Pairs of an op type and a kernel."""
        paths = (path for path in self.files if b"_BASE_KERNEL_NAME" in self._tree.read(path))
        return [pair for path in paths for pair in _BASE_NAME.findall(self._text(path))]

    def op_types(self) -> list[str]:
        return list(self._by_op_type)

    def of_op_type(self, op_type: str) -> list[Signature]:
        path = self._by_op_type.get(op_type)
        return [found for found in self._in(path) if found.op_type == op_type] if path else []

    def mapping_of(self, op_type: str) -> MappingFunction | None:
        path = self._by_op_type.get(op_type)
        found = _mappings(path, self._text(path)) if path else ()
        return next((function for name, function in found if name == op_type), None)

    def of_kernel(self, kernel: str) -> list[Signature]:
        paths = self._by_string.get(kernel, ())
        return [found for path in paths for found in self._in(path) if found.kernel == kernel]

    def _in(self, path: str) -> list[Signature]:
        if path not in self._parsed:
            self._parsed[path] = list(_parse(path, self._text(path)))
        return self._parsed[path]

    def _text(self, path: str) -> str:
        if path not in self._texts:
            self._texts[path] = blank_literals(decode(self._tree.read(path)))
        return self._texts[path]

    @cached_property
    def _by_op_type(self) -> dict[str, str]:
        return {name: path for path in self.files for name, _ in _MAPPING.findall(self._text(path))}

    @cached_property
    def _by_string(self) -> dict[str, list[str]]:
        """The files that have a word in quotes, be it in a comment."""
        found: dict[str, list[str]] = {}
        for path in self.files:
            for word in set(_QUOTED_WORD.findall(decode(self._tree.read(path)))):
                found.setdefault(word, []).append(path)
        return found


def _mappings(path: str, text: str) -> Iterator[tuple[str, MappingFunction]]:
    heads = {found[1]: found for found in _FUNCTION.finditer(text)}
    for op_type, function in _MAPPING.findall(text):
        if (head := heads.get(function)) and (end := closing(text, head.end() - 1)):
            start = head.end() - 1
            yield op_type, MappingFunction(head[2], Span(path, start, end), text[start:end])


def _parse(path: str, text: str) -> Iterator[Signature]:
    for op_type, function in _mappings(path, text):
        body = function.code
        for call in _CONSTRUCTION.finditer(text, function.body.start, function.body.end):
            arguments = _ARGUMENT.findall(text, call.end(), closing(text, call.end() - 1) or 0)
            if len(arguments) != 4:
                continue
            kernel, *lists = map(str.strip, arguments)
            inputs, attributes, outputs = (_names(spelled, body) for spelled in lists)
            location = Location(path, line_of(text, call.start()))
            for name in _kernels(kernel, body):
                yield Signature(op_type, name, inputs, attributes, outputs, location)


def _kernels(spelled: str, body: str) -> list[str]:
    """The kernels in `"sort"`, or in `name` after `name = dense ? "sort" : "sort_sr";`."""
    if spelled.isidentifier():
        spelled = " ".join(re.findall(rf"\b{spelled}\s*=([^=;][^;]*);", body))
    return [name for name in _STRING.findall(_without_calls(spelled)) if name != _NO_KERNEL]


def _names(spelled: str, body: str) -> tuple[str, ...]:
    """The names in `{"X", "Y"}`, or in a vector that `body` fills without branching."""
    if spelled.startswith("{"):
        items = _without_calls(spelled).strip("{}").split(",")
        return tuple(_last_name(item) for item in items if item.strip())
    variable = _last_name(spelled)
    initial = re.search(rf"\b{variable}\s*=?\s*(\{{[^{{}}]*\}})", body)
    names = list(_names(initial[1], body)) if initial else []
    for added in re.finditer(rf"\b{variable}\.(?:emplace|push)_back\(([^;]*)\);", body):
        if body.count("{", 0, added.start()) - body.count("}", 0, added.start()) > 1:
            return ()
        names.append(_last_name(added[1]))
    return tuple(names)


def _without_calls(text: str) -> str:
    return re.sub(r"\w\([^()]*\)", "", text)


def _last_name(text: str) -> str:
    """In `ctx.HasInput("K") ? "K" : "k"`, the attribute comes last."""
    names: list[str] = re.findall(r"[\w@]+", text)
    return names[-1] if names else ""
