"""Who else runs an operator's hand-written `InferShape`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from autoreg.cxx.lexer import closing, line_of
from autoreg.model.places import Location
from autoreg.paddle.operators.fluid_ops import REGISTRATION, FluidOp, FluidOps, classes_of
from autoreg.source.tree import Tree

_FOLDERS = ("paddle/fluid", "test/cpp")
_SOURCES = (".cc", ".h", ".cu")
_OVERRIDE = re.compile(r"\bvoid\s+InferShape\s*\(")
_BARE_CALL = re.compile(r"(?:this\s*->|[;{})]|\breturn)\s*InferShape\s*\(")


@dataclass(frozen=True, slots=True)
class MethodUser:
    """`reason` says how it uses the method. A subclass can be told from the operator's class."""

    location: Location
    reason: str
    is_subclass: bool = False


def other_users(tree: Tree, operators: FluidOps, op: FluidOp, op_type: str) -> Iterator[MethodUser]:
    if op.owner not in op.classes:
        yield MethodUser(op.location, f"`{op.classes[0]}` only inherits it")
    for path in _files_that_see(tree, operators, op):
        code = operators.code(path)
        for call in REGISTRATION.finditer(code):
            if call[1] != op_type and op.owner in classes_of(call):
                other = operators.find(call[1])
                if other is None or other.location == op.location:
                    yield MethodUser(_place(path, call), f"`{call[1]}` runs it too")
        yield from _classes(path, code, op.owner)


def _classes(path: str, code: str, owner: str) -> Iterator[MethodUser]:
    qualified = re.compile(rf"(?<!void\s)\b{owner}\s*::\s*InferShape\s*\(")
    calls = {each.start(): each for each in qualified.finditer(code)}
    for head in re.finditer(r"\b(?:class|struct)\s+(\w+)([^;{()]*)\{", code):
        end = closing(code, head.end() - 1) or len(code)
        own = [calls.pop(at) for at in list(calls) if head.end() <= at < end]
        is_subclass = bool(re.search(rf"\b{owner}\b", head[2]))
        if head[1] == owner:
            own += _BARE_CALL.finditer(code, head.end(), end)
        if own:
            yield MethodUser(_place(path, own[0]), f"`{head[1]}` calls it", is_subclass)
        elif is_subclass and not _OVERRIDE.search(code, head.end(), end):
            yield MethodUser(_place(path, head), f"`{head[1]}` inherits it", True)
    for call in calls.values():
        yield MethodUser(_place(path, call), "other code calls it")


def _files_that_see(tree: Tree, operators: FluidOps, op: FluidOp) -> list[str]:
    definition = re.compile(rf"\b(?:class|struct)\s+{op.owner}\b[^;]*\{{")
    files = operators.with_headers(op.location.file)
    home = next((each for each in files if definition.search(operators.code(each))), "")
    if home.endswith(".cc"):
        return [home]
    paths = [path for folder in _FOLDERS for path in tree.files(folder) if path.endswith(_SOURCES)]
    tree.prefetch(paths)
    word = re.compile(rf"\b{op.owner}\b".encode())
    return [p for p in paths if op.owner.encode() in tree.read(p) and word.search(tree.read(p))]


def _place(path: str, found: re.Match[str]) -> Location:
    return Location(path, line_of(found.string, found.start()))
