"""The one place that calls tree-sitter."""

from functools import cache

import tree_sitter_cpp
from tree_sitter import Language, Node, Parser

from autoreg.cxx import masks
from autoreg.cxx.lexer import blank_literals, decode


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_cpp.language()))


def parse(text: str) -> Node:
    """The root of the tree. Offsets are those of `text`."""
    return _parser().parse(masks.templates(text).encode("ascii", "replace")).root_node


def count_errors(data: bytes) -> int:
    """How many places of a whole file don't parse. An edit must not raise it."""
    pending, errors = [parse(masks.launches(blank_literals(decode(data))))], 0
    while pending:
        node = pending.pop()
        errors += node.is_error or node.is_missing
        pending += [child for child in node.children if child.has_error or child.is_missing]
    return errors
