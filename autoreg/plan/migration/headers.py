"""The includes that a migration needs, and those that only the deleted method did."""

import posixpath
import re
from collections.abc import Iterator

from autoreg.cxx import directives, lexer
from autoreg.cxx.linker import stem_of
from autoreg.cxx.outline import Kind
from autoreg.infer.kernels import infer_meta_lookup
from autoreg.infer.runtime.world import World
from autoreg.model.edits import Edit
from autoreg.model.places import Span
from autoreg.plan.edits.includes import include_header
from autoreg.source.tree import Tree

INFER_SHAPE_UTILS = "paddle/fluid/framework/infershape_utils.h"
_INFER_META_UTILS = "paddle/phi/core/infermeta_utils.h"
_STANDARD = {
    "algorithm": "all_of any_of none_of copy count count_if equal fill find find_if for_each max "
    "max_element min min_element reverse rotate sort stable_sort swap transform unique",
    "functional": "bind function greater less multiplies plus",
    "limits": "numeric_limits",
    "map": "map multimap",
    "memory": "make_shared make_unique shared_ptr unique_ptr weak_ptr dynamic_pointer_cast",
    "numeric": "accumulate iota partial_sum",
    "set": "multiset set",
    "string": "stoi string to_string",
    "unordered_map": "unordered_map",
    "unordered_set": "unordered_set",
    "utility": "forward make_pair move pair swap",
    "vector": "vector",
}


def needed_for(world: World, function: str) -> list[str] | None:
    """None if no header declares the InferMeta. Each namespace has a folder of its own."""
    tree, (*namespace, word) = world.checkout.tree, function.split("::")
    folder = "/".join([infer_meta_lookup.FOLDER, *namespace])
    declared = re.compile(rf"\b{word}\s*\(".encode())
    paths = (p for p in tree.files(folder) if p.endswith(".h") and posixpath.dirname(p) == folder)
    header = next((path for path in paths if declared.search(tree.read(path))), None)
    return [INFER_SHAPE_UTILS, _INFER_META_UTILS, header] if header else None


def inclusion(tree: Tree, path: str, header: str) -> list[Edit]:
    data = tree.read(path)
    return include_header(header, Span(path, len(data), len(data)), data)


def left_unused(world: World, path: str, deleted: str) -> list[Edit]:
    """The removal of includes that serve `deleted` code, and nothing that the file still has.

    A header keeps its includes, since other files may get theirs through it.
    """
    if not path.endswith(".cc"):
        return []
    text = lexer.decode(world.read(path))
    includes = directives.scan(lexer.blank_comments(text)).includes
    code = re.sub(r"(?m)^[ \t]*#[ \t]*include.*", "", text)
    gone, left = (set(lexer.words_in(lexer.without_prose(each))) for each in (deleted, code))
    kept, rows = {each.path for each in includes}, []
    for include in includes:
        if include.guards or stem_of(include.path) == stem_of(path):
            continue
        own, brought = _names(world, path, include.path, kept - {include.path})
        if own & gone and not brought & left:
            kept.remove(include.path)
            rows.append((text.rfind("\n", 0, include.start) + 1, text.find("\n", include.end) + 1))
    return [Edit(Span(path, *each), b"") for each in _paragraphs(text, rows)]


def _names(world: World, path: str, header: str, others: set[str]) -> tuple[set[str], set[str]]:
    """What a header declares, and that with what else the file gets only through it."""
    if not (found := world.resolve(header, path)):
        words = set(_STANDARD.get(header, "").split())
        return words, words
    program = world.program
    resolved = filter(None, (world.resolve(each, path) for each in others))
    only = program.closure(found).difference(*map(program.closure, resolved))
    return _declared(world, found), _declared(world, found).union(
        *(_declared(world, each) for each in only)
    )


def _declared(world: World, path: str) -> set[str]:
    file = world.program.file(path)
    names = {each.name for each in file.declarations if each.kind is not Kind.USING_NAMESPACE}
    return names | {macro.name for macro in file.buffer.directives.macros}


def _paragraphs(text: str, rows: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """Runs of rows. One that is a whole paragraph takes the blank line after it along."""
    runs: list[tuple[int, int]] = []
    for start, end in rows:
        runs.append((runs.pop()[0] if runs and runs[-1][1] == start else start, end))
    for start, end in runs:
        blank = re.compile(r"[ \t\r]*\n").match(text, end)
        is_first = not text[: max(start - 1, 0)].rpartition("\n")[2].strip()
        yield start, blank.end() if blank and is_first else end
