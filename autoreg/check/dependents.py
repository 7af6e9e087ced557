"""The kernels whose findings may rest on some files, so that no others need to be analysed.

An analysis comes to a file by an `#include`, by linking to a name that the file defines, or by
way of the forward operator. Where that can't be bounded, the answer is every kernel.
"""

import re
from collections.abc import Collection, Iterable, Mapping

from autoreg.check.cache.ledger_file import folder_needs
from autoreg.cxx.files import SourceFile
from autoreg.cxx.lexer import words_in
from autoreg.cxx.outline import Declaration, Kind
from autoreg.cxx.usage.text_search import TextSearch
from autoreg.cxx.usage.users import UnboundedError, Users, text_of
from autoreg.infer.runtime.world import World
from autoreg.paddle.checkout import DATA_TYPE_HEADER, Checkout
from autoreg.paddle.kernels.layout import HEADERS
from autoreg.source.digests import Digests
from autoreg.source.tree import Tree

_MOST_FILES = 60  # changed, or including one that is
_NEVER_READ = (".py", ".md", ".sh")
_FUNCTION = re.compile(r"(\w++)\s*(?:<|$)")
_INSTANTIATED = re.compile(r"\btemplate\s+(?:class|struct|void)\s+(?:\w*::)*(\w+)\s*<")


def kernels_changed(world: World, earlier: Checkout) -> set[str] | None:
    """As `dependent_kernels`, for all that differs from an earlier state of the checkout."""
    now = world.checkout
    if now.is_plugin != earlier.is_plugin or bool(now.paddle) != bool(earlier.paddle):
        return None
    if now.paddle and earlier.paddle and _differing(now.paddle, earlier.paddle, "paddle"):
        return None
    paths = _differing(now.tree, earlier.tree, "" if now.is_plugin else "paddle")
    if len(paths) > _MOST_FILES:
        return None
    before = {path: earlier.tree.read(path) for path in paths if earlier.tree.exists(path)}
    return dependent_kernels(world, paths, before) if paths else set()


def _differing(one: Tree, other: Tree, folder: str) -> set[str]:
    listed = {*one.files(folder), *other.files(folder)}
    first, second = Digests(one), Digests(other)
    return {p for p in listed if not p.endswith(_NEVER_READ) and first[p] != second[p]}


def dependent_kernels(
    world: World, paths: Collection[str], earlier: Mapping[str, bytes]
) -> set[str] | None:
    """A few too many, or None for all. `earlier` has what some of the files held before."""
    checkout = world.checkout
    describing = {DATA_TYPE_HEADER, *checkout.cmake_files()}
    if folder_needs(paths) or not describing.isdisjoint(paths):
        return None
    searched = _searched(world, paths)
    for tree in filter(None, (checkout.tree, checkout.paddle)):
        tree.prefetch(list(filter(tree.exists, searched)))
    search = TextSearch(searched, world.read)
    users = Users(world.program, search, _is_public)
    links = (path for path in searched if checkout.tree.canonical(path) in paths)
    linked = set(world.sources())
    deleted = {path for path in earlier if not checkout.tree.exists(path)}
    try:
        including = _with_includers(search, {*paths, *links})
        for path in sorted(including & linked):
            _follow_unit(world, users, path)
        for path in earlier.keys() & (linked | deleted):
            _follow_removed(
                users, SourceFile(path, earlier[path]), world.read(path) if path in linked else b""
            )
    except UnboundedError:
        return None
    if any("infermeta" in e.file or "InferShape" in text_of(e) for e in users.declarations):
        return None
    return _with_backward(checkout, _registered(checkout, including, users))


def _searched(world: World, paths: Collection[str]) -> list[str]:
    """The sources, and for a header the other headers through which they may include it."""
    checkout = world.checkout
    found = {*checkout.sources(), *world.sources()}
    if checkout.paddle or any(path.endswith(HEADERS) for path in paths):
        for tree in filter(None, (checkout.tree, checkout.paddle)):
            folder = "" if checkout.is_plugin and tree is checkout.tree else "paddle"
            found.update(path for path in tree.files(folder) if path.endswith(HEADERS))
    return sorted(found)


def _is_public(name: str) -> bool:
    """Headers that Paddle's build generates declare these."""
    return name.endswith(("Kernel", "InferMeta"))


def _with_includers(search: TextSearch, paths: set[str]) -> set[str]:
    pending = sorted(paths)
    for path in pending:
        if len(pending) > _MOST_FILES:
            raise UnboundedError
        pending += [each for each in search.including(path) if each not in pending]
    return set(pending)


def _follow_unit(world: World, users: Users, path: str) -> None:
    """Others link to what a source file defines, and to the templates that it instantiates."""
    own, file = users.defined_in(path), world.program.file(path)
    if file.problem:
        raise UnboundedError
    registered = (each.function for each in world.checkout.registrations_in(path))
    instantiated = [name for each in registered for name in _FUNCTION.findall(each)[:1]]
    users.follow(_linkable(own), [*instantiated, *_INSTANTIATED.findall(file.buffer.text)])


def _linkable(declarations: Iterable[Declaration]) -> list[Declaration]:
    return [each for each in declarations if each.kind in (Kind.FUNCTION, Kind.CLASS)]


def _follow_removed(users: Users, before: SourceFile, now: bytes) -> None:
    """What an earlier form of a source file offered, and the present one may lack."""
    text = SourceFile(before.path, now).buffer.text
    generating = [text_of(each) for each in before.declarations if users.is_expanded(each)]
    macros = [macro.body for macro in before.buffer.directives.macros] if generating else []
    kept = " ".join(text.replace("\\\n", " ").split())
    if before.problem or any(" ".join(each.split()) not in kept for each in (*generating, *macros)):
        raise UnboundedError
    gone = set(words_in(before.buffer.text)) - set(words_in(text))
    instantiated = [*filter(_is_public, gone), *_INSTANTIATED.findall(before.buffer.text)]
    users.follow(_linkable(before.declarations), instantiated)


def _registered(checkout: Checkout, including: set[str], users: Users) -> set[str]:
    return {
        each.kernel
        for path in (including | users.files).intersection(checkout.registry.files)
        for each in checkout.registrations_in(path)
        if path in including
        or not users.names.isdisjoint(words_in(f"{each.function} {each.block_text}"))
    }


def _with_backward(checkout: Checkout, kernels: Iterable[str]) -> set[str]:
    operators, pending = checkout.operators, sorted(kernels)
    for kernel in pending:
        backward = (
            b for each in operators.for_kernel(kernel) for b in operators.backward_of(each.name)
        )
        run = {name for each in backward for name in operators.kernels_of(each.name)}
        pending += run.difference(pending)
    return set(pending)
