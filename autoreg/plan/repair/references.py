"""Points what names an InferMeta at another function, by splices that leave the layout alone."""

import re
from collections.abc import Iterable, Iterator

from autoreg.cxx import lexer
from autoreg.model.edits import Edit
from autoreg.model.operators import Shaper
from autoreg.model.places import Span
from autoreg.plan.edits.speller import UnwritableError
from autoreg.source.tree import Tree

_GENERATORS = "paddle/fluid/pir/dialect/op_generator"
_YAML_COMMENT = re.compile(r"(?<!\S)#[^\n]*")
_NEXT_ENTRY = re.compile(r"\n-\s")


def repointed(tree: Tree, shapers: Iterable[Shaper], function: str) -> list[Edit]:
    """The edits of the YAML entries and `DECLARE_INFER_SHAPE_FUNCTOR`s of `shapers`."""
    return [_repointed(tree, shaper, function.rpartition(":")[2]) for shaper in shapers]


def listed_alike(tree: Tree, old: str, new: str) -> Iterator[Edit]:
    """PIR's generator has a set of the functions that must be given a `MetaConfig`."""
    new = new.rpartition(":")[2]
    for path in (each for each in tree.files(_GENERATORS) if each.endswith(".py")):
        text = lexer.decode(tree.read(path))
        if not re.search(rf"(['\"]){new}\1", text):
            for row in re.finditer(rf"^([ \t]*)(['\"]){old}\2,.*\n", text, re.MULTILINE):
                added = f"{row[1]}{row[2]}{new}{row[2]},\n"
                yield Edit(Span(path, row.end(), row.end()), added.encode())


def _repointed(tree: Tree, shaper: Shaper, name: str) -> Edit:
    path, old = shaper.location.file, (shaper.infer_meta or "").rpartition(":")[2]
    text = lexer.decode(tree.read(path))
    start = sum(len(row) + 1 for row in text.split("\n")[: shaper.location.line - 1])
    if path.endswith(".yaml"):
        code = _YAML_COMMENT.sub(lambda comment: " " * len(comment[0]), text)
        following = _NEXT_ENTRY.search(code, start)
        end = following.start() if following else len(code)
        pattern = rf"\binfer_meta\s*:.*?\bfunc\s*:\s*['\"]?[\w:]*?\b({old})\b"
    else:
        code = lexer.blank_literals(text)
        end = len(code)
        pattern = rf"\bPD_INFER_META\s*\(\s*[\w:]*?\b({old})\b"
    found = re.compile(pattern, re.DOTALL).search(code, start, end)
    if found is None:
        raise UnwritableError(f"{shaper.location} doesn't name it in so many words")
    return Edit(Span(path, *found.span(1)), name.encode())
