"""From the name of an InferMeta function to its definition."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from autoreg.cxx import spelling
from autoreg.cxx.syntax import Name
from autoreg.infer.domain.scopes import Scope
from autoreg.infer.domain.values import Functions
from autoreg.infer.kernels import runs
from autoreg.infer.kernels.entry import EntryPoint, entry_of
from autoreg.infer.kernels.infer_meta_memory import remembered
from autoreg.infer.resolve import names
from autoreg.infer.runtime.build_target import BuildTarget
from autoreg.infer.runtime.signals import GiveUp
from autoreg.infer.runtime.world import World
from autoreg.model.dtypes import ALL_DTYPES
from autoreg.model.places import Evidence

FOLDER = "paddle/phi/infermeta"
ANY_BACKEND = BuildTarget(ALL_DTYPES, "CPUContext", forks=False)


def find(world: World, target: BuildTarget, function: str) -> EntryPoint | None:
    """The definition, under its own parameter names. Raises GiveUp if there are two."""
    general = replace(ANY_BACKEND, context=target.context)
    return remembered(world, (function, general), partial(_find, world, general, function))


def _find(world: World, target: BuildTarget, function: str) -> EntryPoint | None:
    name = spelling.name(function)
    first = next(_definitions(world, target, name, _files_for(world, name)), None) if name else None
    if name is None or first is None:
        return None
    tree = world.checkout.paddle or world.checkout.tree
    others = (path for path in world.linker.search(f"likely {name.word}") if _is_for_meta(path))
    rivals = {tree.canonical(first.place.file): first}
    for each in _definitions(world, target, name, set(others) - {first.place.file}):
        if _parameter_types(each) == _parameter_types(first):
            rivals.setdefault(tree.canonical(each.place.file), each)
    if len(rivals) > 1:
        rivals = {path: each for path, each in rivals.items() if tree.is_tracked(path)} or rivals
    one, *more = (rivals[path] for path in sorted(rivals))
    if more:
        note = f"`{function}` is defined twice, here and at {more[0].place}; "
        raise GiveUp(Evidence(one.place, note + "delete the one that is a copy"))
    return one


def _definitions(
    world: World, target: BuildTarget, name: Name, paths: Iterable[str]
) -> Iterator[EntryPoint]:
    for path in paths:
        m = runs.new_machine(world, target, Scope({}, world.unit(path), ("phi",)))
        found = runs.guarded(m, partial(names.resolve, m, name))
        if isinstance(found, Functions) and any(each.body >= 0 for each in found.declarations):
            yield runs.guarded(m, partial(entry_of, m, found))


def _parameter_types(entry: EntryPoint) -> list[object]:
    return [each.type for each in entry.formals]


def _files_for(world: World, name: Name) -> Iterator[str]:
    """Source files first; a few InferMeta functions are inline."""
    yield from filter(_is_for_meta, world.may_define(name.word, "CPUContext", "paddle/"))
    headers = (world.checkout.paddle or world.checkout.tree).files(FOLDER)
    word = name.word.encode()
    yield from (each for each in headers if each.endswith(".h") and word in world.read(each))


def _is_for_meta(path: str) -> bool:
    return "infermeta" in path or "infer_meta" in path
