"""What a text search over all sources tells: which files are worth scanning, and for what."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from autoreg.model.registrations import Form
from autoreg.paddle.kernels.forms import PHI_MACROS, form_of
from autoreg.paddle.kernels.layout import HEADERS
from autoreg.paddle.kernels.scope import wrappers_among
from autoreg.paddle.kernels.units import Units
from autoreg.source.tree import Tree

_MENTION = re.compile(rb"_KERNEL(\w*)(?:\s*\(\s*(\w+)\s*,)?")
_LAST_WORD = re.compile(rb"\b\w*$")
_RAW_STRING = re.compile(rb'R"\w*\(')
_NEVER = re.compile(rb"#\s*(?:el)?if\W+(?:0|1|false|true)\b")


class Sketch(NamedTuple):
    """`names` are all the PHI kernels of the file `target`, unless it is `intricate`."""

    target: str
    names: Sequence[str]
    intricate: bool
    fluid: bool


class Survey(NamedTuple):
    """`shared` has the wrapper macros that headers define, each with those headers.

    `users` are the files that mention one. Like `sketches`, it is by the path in the list of
    sources, and gives the path with links resolved.
    """

    sketches: dict[str, Sketch]
    shared: dict[str, list[str]]
    users: dict[str, str]


def survey(units: Units, sources: Sequence[str]) -> Survey:
    return _with_wrappers(units, sources, _sketches(units.tree, sources))


def updated(
    earlier: Survey, units: Units, sources: Sequence[str], changed: Collection[str]
) -> Survey:
    """The survey after some files were edited, added or removed. It reads few others, or none."""
    links = (path for path, each in earlier.sketches.items() if each.target in changed)
    changed = {*changed, *links}
    paths = [path for path in sources if path in changed]
    sketches = {path: each for path, each in earlier.sketches.items() if path not in changed}
    sketches |= _sketches(units.tree, paths)
    users = {path: target for path, target in earlier.users.items() if path not in changed}
    users |= _mentioning(units.tree, paths, earlier.shared)
    involved = (earlier.sketches, earlier.users, sketches, users)
    if any(path.endswith(HEADERS) and any(path in each for each in involved) for path in changed):
        return _with_wrappers(units, sources, sketches)
    return Survey(sketches, earlier.shared, users)


def _with_wrappers(units: Units, sources: Sequence[str], sketches: dict[str, Sketch]) -> Survey:
    headers = {each.target for each in sketches.values() if each.target.endswith(HEADERS)}
    while True:
        macros = [macro for path in sorted(headers) for macro in units[path].directives.macros]
        names = wrappers_among(macros, PHI_MACROS)
        users = _mentioning(units.tree, sources, names)
        more = {path for path in users.values() if path.endswith(HEADERS)} - headers
        if not more:
            break
        headers |= more
    shared: dict[str, list[str]] = {}
    for macro in macros:
        if macro.name in names and macro.file not in shared.setdefault(macro.name, []):
            shared[macro.name].append(macro.file)
    return Survey(sketches, shared, users)


def _mentioning(tree: Tree, paths: Sequence[str], names: Iterable[str]) -> dict[str, str]:
    words = [name.encode("latin-1") for name in names]
    tree.prefetch(paths if words else ())
    return {
        path: tree.canonical(path) for word in words for path in paths if word in tree.read(path)
    }


def _sketches(tree: Tree, paths: Sequence[str]) -> dict[str, Sketch]:
    tree.prefetch(paths)
    return {path: sketch for path in paths if (sketch := _sketch(tree, path))}


def _sketch(tree: Tree, path: str) -> Sketch | None:
    data = tree.read(path)
    names, intricate, fluid, since = set(), False, False, 0
    for match in _MENTION.finditer(data):
        start = match.start()
        before = data[data.rfind(b"\n", 0, start) + 1 : start]
        word = _LAST_WORD.search(before[-80:])
        macro = (word[0] if word else b"") + b"_KERNEL" + match[1]
        form = form_of(macro.decode())
        if form is Form.FLUID:
            fluid = True
        elif (
            form and match[2] and macro.startswith(before) and not _is_in_doubt(data, match, since)
        ):
            names.add(match[2].decode())
            since = start
        elif form:
            intricate = True
    if not (names or intricate or fluid):
        return None
    intricate = intricate or bool(names and (_NEVER.search(data) or _RAW_STRING.search(data)))
    return Sketch(tree.canonical(path), sorted(names), intricate, fluid)


def _is_in_doubt(data: bytes, match: re.Match[bytes], since: int) -> bool:
    """Whether a call that starts a line may be in a comment or macro, or be named by a macro.

    No comment is open at `since`.
    """
    line = data.rfind(b"\n", 0, match.start()) + 1
    in_comment = data.rfind(b"/*", since, line) > data.rfind(b"*/", since, line)
    return in_comment or data.endswith((b"\\\n", b"\\\r\n"), 0, line) or match[2].isupper()
