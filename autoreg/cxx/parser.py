"""The one place that calls tree-sitter."""

from collections.abc import Iterable
from functools import cache
from itertools import chain

import tree_sitter_cpp
from tree_sitter import Language, Node, Parser, Range

from autoreg.cxx import masks
from autoreg.cxx.lexer import blank_literals, decode


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_cpp.language()))


def parse(text: str, holes: Iterable[tuple[int, int]] = ()) -> Node:
    """The root of the tree. Offsets are those of `text`, whose `holes` are passed over."""
    bounds = [0, *chain.from_iterable(holes), len(text)]
    spans = list(zip(bounds[::2], bounds[1::2], strict=True))
    data = bytearray(len(text))
    for start, end in spans:
        data[start:end] = masks.templates(text[start:end]).encode("ascii", "replace")
    parser = _parser()
    parser.included_ranges = [Range((0, start), (0, end), start, end) for start, end in spans]
    return parser.parse(bytes(data)).root_node


def count_errors(data: bytes) -> int:
    """How many places of a whole file don't parse. An edit must not raise it."""
    pending, errors = [parse(masks.launches(blank_literals(decode(data))))], 0
    while pending:
        node = pending.pop()
        errors += node.is_error or node.is_missing
        pending += [child for child in node.children if child.has_error or child.is_missing]
    return errors
