"""The edits of a migration.

DECLARE_INFER_SHAPE_FUNCTOR(sort, SortInferShapeFunctor, PD_INFER_META(phi::SortInferMeta));
REGISTER_OPERATOR(sort, ops::SortOp, ops::SortOpMaker, SortInferShapeFunctor);
"""

import re

from autoreg.cxx import lexer
from autoreg.cxx.outline import Declaration
from autoreg.model.edits import Edit
from autoreg.model.places import Span
from autoreg.paddle.operators.signatures import MappingFunction
from autoreg.plan.migration.fit import ROLES, KernelCall
from autoreg.plan.migration.successor import camel_case

_LABEL_LAST = re.compile(r"^[ \t]*(?:public|protected|private)\s*:\s*\Z", re.MULTILINE)
_NO_MEMBER_NEXT = re.compile(r"\s*(?:\}|(?:public|protected|private)\s*:)")
_CLOSING_NEXT = re.compile(r"[ \t]*\}(?=;)")
_OPENS = re.compile(r"(?:\{|:|\n[ \t\r]*)[ \t\r]*\n\Z")


def removal(method: Declaration, data: bytes) -> Edit:
    """The method goes with its comment, with a label that only it needs, and with a blank line."""
    text = lexer.decode(data)
    code = lexer.blank_comments(text)
    start = method.start + len(code[method.start :]) - len(code[method.start :].lstrip())
    end = method.end + code.startswith(";", method.end)
    if _NO_MEMBER_NEXT.match(code, end) and (label := _LABEL_LAST.search(code, 0, start)):
        start = label.start() + len(label[0]) - len(label[0].lstrip())
    row, row_end = text.rfind("\n", 0, start) + 1, text.find("\n", end) + 1 or len(text)
    if code[row:start].strip() or code[end:row_end].strip():
        return Edit(Span(method.file, start, end), b"")
    start, end = _with_comment_above(text, code, row), row_end
    if _CLOSING_NEXT.match(code, end):
        start = text.find("\n", len(text[:start].rstrip())) + 1
    elif _OPENS.search(text, max(start - 200, 0), start):
        end = text.rfind("\n", 0, len(text) - len(text[end:].lstrip())) + 1
    return Edit(Span(method.file, start, end), b"")


def _with_comment_above(text: str, code: str, row: int) -> int:
    """The start of the comment lines that stand directly above a row."""
    start = row
    while start:
        above = text.rfind("\n", 0, start - 1) + 1
        if code[above:start].strip() or not text[above:start].strip():
            break
        start = above
    return start if text[start:row].lstrip().startswith(("//", "/*")) else row


def functor_edits(call: Span, data: bytes, op_type: str, function: str) -> list[Edit]:
    """Declare the functor above the registration, and give it as the last argument."""
    text = lexer.decode(data)
    code = lexer.blank_literals(text)
    name = f"{camel_case(op_type)}InferShapeFunctor"
    while re.search(rf"\b{name}\b", code):
        name = f"Phi{name}"
    row = text.rfind("\n", 0, call.start) + 1
    above = call.start if code[row : call.start].strip() else _with_comment_above(text, code, row)
    last = len(code[: call.end - 1].rstrip())
    declaration = f"DECLARE_INFER_SHAPE_FUNCTOR({op_type}, {name}, PD_INFER_META(phi::{function}));"
    return [
        Edit(Span(call.file, above, above), f"{declaration}\n".encode()),
        Edit(Span(call.file, last, last), f", {name}".encode()),
    ]


def pinning(mapping: MappingFunction, call: KernelCall) -> Edit:
    """`if (ctx.IsForInferShape()) { return KernelSignature(...); }`, first in the function."""
    lists = ("{" + ", ".join(f'"{name}"' for name in call.names[role]) + "}" for role in ROLES)
    code = (
        f"  if ({mapping.context}.IsForInferShape()) {{\n"
        f'    return KernelSignature("{call.kernel}", {", ".join(lists)});\n'
        "  }\n"
    )
    rest, newline, _ = mapping.code[1:].partition("\n")
    at = mapping.body.start + 1
    at, code = (at, f"\n{code}") if rest.strip() else (at + len(rest + newline), code)
    return Edit(Span(mapping.body.file, at, at), code.encode())
