"""Adds an `#include` that new code needs, as `ToReal` and `ToComplex` do."""

import re
from collections.abc import Iterable

from autoreg.cxx import directives, lexer
from autoreg.cxx.linker import stem_of
from autoreg.model.edits import Edit
from autoreg.model.places import Span
from autoreg.source.tree import Tree

CONVERSION = "phi::TransToPhiDataType"
TYPE_TRAITS = "paddle/phi/common/type_traits.h"

_USE = re.compile(r"\bphi::dtype::To(?:Real|Complex)\(")
_HEADERS = {
    TYPE_TRAITS: re.compile(r"\bdtype::(?:To)?(?:Real|Complex)[(<]"),
    "paddle/phi/core/utils/data_type.h": re.compile(r"\bTransToPhiDataType\("),
}


def with_includes(tree: Tree, edits: Iterable[Edit]) -> list[Edit]:
    """`edits`, and the includes that they need. A file that uses a name already has it somehow."""
    found = list(edits)
    for edit in list(found):
        data = tree.read(edit.span.file)
        for header, use in _HEADERS.items():
            is_new = use.search(lexer.decode(edit.text))
            if is_new and not use.search(lexer.blank_literals(lexer.decode(data))):
                found += include_header(header, edit.span, data)
    return list(dict.fromkeys(found))


def needs_type_traits(before: str, after: str) -> bool:
    return len(_USE.findall(after)) > len(_USE.findall(before))


def include_header(header: str, block: Span, data: bytes) -> list[Edit]:
    """Add the include above `block`, in sorted order among the project's other headers."""
    text = lexer.decode(data)
    code = lexer.blank_comments(text)
    found = directives.scan(code)
    guards = set(found.guards_at(block.start))
    above = [i for i in found.includes if i.start < block.start and guards.issuperset(i.guards)]
    if any(include.path == header for include in above):
        return []
    above = [i for i in above if code.count("{", 0, i.start) == code.count("}", 0, i.start)]
    if not above:
        offset, row = _top(code), _row(header) + "\n"
    else:
        offset, row = _among(text, [i for i in above if not i.guards] or above, block.file, header)
    return [Edit(Span(block.file, offset, offset), row.encode())]


def _among(
    text: str, includes: list[directives.Include], path: str, header: str
) -> tuple[int, str]:
    row = _row(header)
    is_own_header = stem_of(includes[0].path) == stem_of(path)
    quoted = [i for i in includes[is_own_header:] if '"' in text[i.start : i.end]]
    if not quoted:
        return includes[-1].end + 1, "\n" + row
    anchor = next((include for include in quoted if include.path.startswith("paddle/")), quoted[0])
    for include in quoted[quoted.index(anchor) :]:
        if include.start > anchor.end + 1:
            break
        if include.path > header:
            return _line_start(text, include.start), row
        anchor = include
    return anchor.end + 1, row


def _row(header: str) -> str:
    return f'#include "{header}"\n'


def _top(code: str) -> int:
    """Below the licence, and below `#pragma once` or an include guard."""
    opening = re.match(r"\s*(?:#\s*pragma\s+once|#\s*ifndef\s+(\w+)\s*#\s*define\s+\1)\s*\n", code)
    return opening.end() if opening else _line_start(code, len(code) - len(code.lstrip()))


def _line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, offset) + 1 or len(text) - len(text.lstrip(" "))
