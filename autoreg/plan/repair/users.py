"""Who else runs a function that is about to be edited, however indirectly."""

import re
from collections.abc import Iterable, Iterator, Sequence

from autoreg.cxx import lexer
from autoreg.cxx.outline import Declaration, Kind
from autoreg.infer.kernels.infer_meta_lookup import FOLDER
from autoreg.infer.runtime.world import World
from autoreg.model.places import Span
from autoreg.model.registrations import Registration

_MOST_CALLERS = 40


class TooManyUsersError(Exception):
    pass


def infer_meta_files(world: World) -> list[str]:
    tree = world.checkout.tree
    files = [path for path in tree.files(FOLDER) if path.endswith((".cc", ".h"))]
    tree.prefetch(files)
    return files


def with_infer_meta_callers(world: World, function: str) -> Iterator[str]:
    """The name itself, then those of the InferMeta functions that call it."""
    return _with_callers(world, [function], infer_meta_files(world))


def registrations_reaching(world: World, functions: Iterable[str]) -> list[Registration]:
    """The kernels whose code may call one of `functions`. Raises TooManyUsersError."""
    checkout = world.checkout
    files = [path for path in checkout.sources() if "kernels/" in path]
    checkout.tree.prefetch(files)
    found: list[Registration] = []
    for count, name in enumerate(_with_callers(world, list(functions), files)):
        if count == _MOST_CALLERS:
            raise TooManyUsersError
        for path in _mentioning(world, name, files):
            found += [
                r for r in checkout.registrations_in(path) if name in lexer.words_in(r.function)
            ]
    return list(dict.fromkeys(found))


def enclosing(world: World, span: Span) -> Declaration | None:
    """The function, or the class of the method, whose text holds a span."""
    declarations = world.program.file(span.file).declarations
    return next((d for d in declarations if _has_code(d) and d.body < span.start < d.end), None)


def _with_callers(world: World, found: list[str], files: Sequence[str]) -> Iterator[str]:
    for name in found:
        yield name
        call = re.compile(rf"\b{name}\b")
        for path in _mentioning(world, name, files):
            for each in filter(_has_code, world.program.file(path).declarations):
                own = each.name.partition("::")[0]
                if own not in found and call.search(each.buffer.text, each.body, each.end):
                    found.append(own)


def _mentioning(world: World, name: str, files: Sequence[str]) -> Iterator[str]:
    word = name.encode()
    return (path for path in files if word in world.read(path))


def _has_code(declaration: Declaration) -> bool:
    return declaration.kind in (Kind.FUNCTION, Kind.CLASS) and declaration.body >= 0
