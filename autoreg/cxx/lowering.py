"""From tree-sitter's nodes to expressions."""

import re
from collections.abc import Callable, Container
from functools import cache
from sys import intern

from tree_sitter import Node

from autoreg.cxx import spelling, syntax
from autoreg.cxx.buffer import Buffer
from autoreg.cxx.lexer import WORD
from autoreg.cxx.parser import parse
from autoreg.cxx.syntax import Expression
from autoreg.model.places import Location

_OPAQUE = syntax.Literal(float("nan"))  # a value that nothing can depend on
_INTEGER = re.compile(r"([-+]?(?:0x[\da-f]{1,16}|0b[01]{1,64}|[1-9]\d{0,19}|0[0-7]{0,22}))[ul]*")
_OCTAL = re.compile(r"\b0(?=\d)")
_DECIMAL = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)([fl]?)")
_REFERENCE = syntax.TypeName(spelling.UNKNOWN_TYPE.base, reference=True)
_ESCAPES = {"\\n": "\n", "\\t": "\t", "\\0": "\0"}
_CONSTANT_NODES = ("number_literal", "true", "false")
_WORDED = {
    **{"and": "&&", "or": "||", "not": "!", "not_eq": "!=", "compl": "~"},
    **{"bitand": "&", "bitor": "|", "xor": "^", "and_eq": "&=", "or_eq": "|=", "xor_eq": "^="},
}
_ARRAY_LENGTH = re.compile(r"sizeof\((\w+)\)\s*/\s*sizeof\((?:\1\[0\]|\*\1)\)")
_ACTS = re.compile(r"[({]|\+\+|--|<<|>>|(?<![=!<>])=(?!=)")
_CONSTANTS = {"true": True, "false": False, "null": None, "nullptr": None}


class Lowering:
    """Lowers the nodes of one parse, whose text starts `shift` characters before the buffer's.

    The blocks at the offsets `emptied` were left out of the parse.
    """

    def __init__(
        self,
        buffer: Buffer,
        shift: int,
        statement: "Callable[[Lowering, Node], syntax.Statement]",
        emptied: Container[int] = (),
    ) -> None:
        self.emptied = emptied
        self.buffer = buffer
        self._shift = shift
        self._statement = statement

    def offset(self, node: Node) -> int:
        return max(node.start_byte - self._shift, 0)

    def text(self, node: Node, until: Node | None = None) -> str:
        end = until.start_byte if until else node.end_byte
        return self.buffer.text[self.offset(node) : end - self._shift]

    def place(self, node: Node) -> Location:
        return self.buffer.place(self.offset(node))

    def statement(self, node: Node) -> syntax.Statement:
        return self._statement(self, node)

    def expression(self, node: Node | None) -> Expression:
        if node is None:
            return _OPAQUE
        lower = _LOWER.get(node.type)
        if lower is None or (node.has_error and _is_damaged(node)):
            return self.unparsed(node)
        return lower(self, node)

    def field(self, node: Node, name: str) -> Expression:
        return self.expression(node.child_by_field_name(name))

    def items(self, node: Node | None) -> tuple[Expression, ...]:
        if node and ((node.has_error and _is_damaged(node)) or self.offset(node) in self.emptied):
            return (self.unparsed(node),)
        return tuple(map(self.expression, node.named_children)) if node else ()

    def test(self, node: Node) -> syntax.Test:
        text = " ".join(self.text(node).split())
        if node.type == "parenthesized_expression":
            text = text[1:-1].strip()
        return syntax.Test(self.expression(node), text, self.place(node))

    def unparsed(self, node: Node) -> Expression:
        return syntax.Unparsed(self.words(node), self.place(node))

    def words(self, node: Node) -> frozenset[str]:
        return frozenset(WORD.findall(self.text(node)))

    def reparse(self, start: int, text: str) -> Expression:
        """Read as an expression the `text` at `start`, which was taken for something else."""
        return read_expression(self.buffer.excerpt(start, text), self._statement)


def read_expression(
    buffer: Buffer, statement: Callable[[Lowering, Node], syntax.Statement]
) -> Expression:
    prefix = "auto _ = "
    found = parse(f"{prefix}{buffer.text};").named_children
    declarator = found[0].child_by_field_name("declarator") if len(found) == 1 else None
    value = declarator.child_by_field_name("value") if declarator else None
    if value is None or value.end_byte < len(prefix) + len(buffer.text.rstrip()):
        return syntax.Unparsed(frozenset(WORD.findall(buffer.text)), buffer.origin)
    return Lowering(buffer, len(prefix), statement).expression(value)


def _is_damaged(node: Node) -> bool:
    return any(child.is_error or child.is_missing for child in node.children)


@cache
def _plain_name(word: str) -> syntax.Name:
    return syntax.Name((syntax.Part(intern(word)),), intern(word))


def _name(lowering: Lowering, node: Node) -> Expression:
    text = lowering.text(node)
    if text.isidentifier():
        return _plain_name(text)
    if text.startswith("typeid"):  # compares as its type does
        text = text.partition("(")[2][:-1]
    elif text.startswith("decltype"):
        return _OPAQUE
    return spelling.name(text) or lowering.unparsed(node)


def _typed(kind: str, value: syntax.Literal) -> Expression:
    spelled = spelling.type_name(kind)
    return syntax.Cast(spelled, value) if spelled else value


def _number(lowering: Lowering, node: Node) -> Expression:
    text = lowering.text(node).lower().replace("'", "")
    if match := _INTEGER.fullmatch(text):
        value, suffix = int(_OCTAL.sub("0o", match[1]), 0), text[match.end(1) :]
        may_be_unsigned = "u" in suffix or text.startswith("0")
        is_long = "l" in suffix or abs(value) >= 2 ** (31 + may_be_unsigned)
        is_unsigned = "u" in suffix or (may_be_unsigned and value >= 2 ** (63 if is_long else 31))
        return _typed("unsigned " * is_unsigned + "long" * is_long, syntax.Literal(value))
    if match := _DECIMAL.fullmatch(text):
        return _typed("float" if match[2] == "f" else "double", syntax.Literal(float(match[1])))
    return _OPAQUE


def _character(lowering: Lowering, node: Node) -> Expression:
    inside = lowering.text(node)[1:-1]
    inside = _ESCAPES.get(inside, inside)
    return _typed("char", syntax.Literal(ord(inside)) if len(inside) == 1 else _OPAQUE)


def _member(lowering: Lowering, node: Node) -> Expression:
    field = node.child_by_field_name("field")
    name = spelling.name(lowering.text(field)) if field else None
    part = name.parts[-1] if name else syntax.Part("operator()")
    base = syntax.Name(name.parts[:-1], name.parts[-2].word) if name and name.parts[1:] else None
    access = node.children[1].type
    owner = lowering.field(node, "argument")
    return syntax.Member(owner, part, access == "->", base, access == ".*")


def _call(lowering: Lowering, node: Node) -> Expression:
    """`f(a)`, `X{a}` and `new X(a)`."""
    callee = node.child_by_field_name("function") or node.child_by_field_name("type")
    arguments = node.child_by_field_name("arguments") or node.child_by_field_name("value")
    call = syntax.Call(lowering.expression(callee), lowering.items(arguments), lowering.place(node))
    if (
        isinstance(call.callee, syntax.Name)
        and callee
        and callee.type == "parenthesized_expression"
        and len(call.callee.parts) == 1
    ):
        call.callee = syntax.Spelled(
            lowering.text(callee)
        )  # which turns argument-dependent look-up off
    call.braced = arguments is not None and arguments.type == "initializer_list"
    if node.type != "new_expression":
        return call
    if node.child_by_field_name("placement"):
        return lowering.unparsed(node)
    if bounds := node.child_by_field_name("declarator"):
        length = lowering.field(bounds, "length")  # all that tells what a bare buffer is for
        return syntax.Unary("new[]", call if call.arguments else syntax.Binary(",", call, length))
    return syntax.Unary("new", call)


def _index(lowering: Lowering, node: Node) -> Expression:
    indices = lowering.items(node.child_by_field_name("indices"))
    return syntax.Index(lowering.field(node, "argument"), indices[0] if indices else _OPAQUE)


def _unary(lowering: Lowering, node: Node) -> Expression:
    operator, operand = node.children
    return syntax.Unary(_WORDED.get(operator.type, operator.type), lowering.expression(operand))


def _binary(lowering: Lowering, node: Node) -> Expression:
    left, operator, right = node.children
    if operator.type == "/" and (array := _ARRAY_LENGTH.fullmatch(lowering.text(node))):
        size = syntax.Name((syntax.Part("std"), syntax.Part("size")), "size")
        return syntax.Call(size, (_plain_name(array[1]),), lowering.place(node))
    if left.type == "new_expression" and operator.type == "*":  # new X*(pointer)
        return syntax.Unary("new", lowering.expression(right))
    spelled = _WORDED.get(operator.type, operator.type)
    may_act = spelled in ("&&", "||") and _ACTS.search(lowering.text(right)) is not None
    return syntax.Binary(spelled, lowering.expression(left), lowering.expression(right), may_act)


def _fold(lowering: Lowering, node: Node) -> Expression:
    left, right = map(node.child_by_field_name, ("left", "right"))
    assert left and right
    from_left = left.type == "..." or (left.type in _CONSTANT_NODES and right.type != "...")
    pattern, start = (right, left) if from_left else (left, right)
    return syntax.Fold(
        _WORDED.get(node.children[2].type, node.children[2].type),
        lowering.expression(pattern),
        lowering.words(node),
        None if start.type == "..." else lowering.expression(start),
        from_left,
    )


def _designated(lowering: Lowering, node: Node) -> Expression:
    field = lowering.text(node.children[0]).lstrip(". ")
    return syntax.Designated(field, lowering.field(node, "value"))


def _assembly(lowering: Lowering, node: Node) -> Expression:
    """Inline assembly sets its output operands, and may use the pointers among its inputs."""
    operands = [each for group in node.named_children for each in group.named_children]
    words = [lowering.words(each) for each in operands if each.type.endswith("_operand")]
    return syntax.Unparsed(frozenset().union(*words), lowering.place(node))


def _assignment(lowering: Lowering, node: Node) -> Expression:
    left, operator, right = node.children
    target, value = lowering.expression(left), lowering.expression(right)
    if operator.type == "=":
        return syntax.Assign(target, value, lowering.place(node))
    spelled = _WORDED.get(operator.type, operator.type)
    result = syntax.Binary(spelled[:-1], target, value)
    return syntax.Assign(target, result, lowering.place(node), spelled)


def _update(lowering: Lowering, node: Node) -> Expression:
    target = lowering.field(node, "argument")
    is_postfix = node.children[0].is_named
    operator = node.children[is_postfix].type
    step = syntax.Binary(operator[0], target, syntax.Literal(1))
    return syntax.Assign(target, step, lowering.place(node), operator, is_postfix)


def _conditional(lowering: Lowering, node: Node) -> Expression:
    then = node.child_by_field_name("consequence") or node.children[0]  # a ?: b
    arms = lowering.expression(then), lowering.field(node, "alternative")
    return syntax.Conditional(lowering.test(node.children[0]), *arms)


def _cast(lowering: Lowering, node: Node) -> Expression:
    kind = spelling.type_name(lowering.text(node.children[1])) or spelling.UNKNOWN_TYPE
    return syntax.Cast(kind, lowering.field(node, "value"))


def _sizeof(lowering: Lowering, node: Node) -> Expression:
    if node.children[1].type == "...":
        return syntax.Unary("sizeof...", lowering.field(node, "value"))
    kind = spelling.type_name(lowering.text(node).removeprefix("sizeof").strip(" ()\n"))
    return syntax.Unary("sizeof", kind.base) if kind and not kind.pointers else _OPAQUE


def _lambda(lowering: Lowering, node: Node) -> Expression:
    declarator, body = node.child_by_field_name("declarator"), node.child_by_field_name("body")
    listed = declarator.child_by_field_name("parameters") if declarator else None
    parameters = spelling.parameters(lowering.text(listed)[1:-1]) if listed else ()
    code = lowering.statement(body or node)
    pieces = [each.strip() for each in spelling.split(lowering.text(node.children[0])[1:-1])]
    captures = tuple(
        syntax.Variable(
            name.strip(" &\n"),
            _REFERENCE if "&" in name else spelling.UNKNOWN_TYPE,
            lowering.place(node),
            syntax.Spelled(value),
        )
        for name, _, value in (piece.partition("=") for piece in pieces)
        if name and value
    )
    by_reference = {piece[1:].strip() for piece in pieces if piece.startswith("&")}
    copied = code.words - by_reference if "=" in pieces else code.words.intersection(pieces)
    closure = syntax.Lambda(parameters, captures, code, copied)
    if template := node.child_by_field_name("template_parameters"):
        closure.template = spelling.template_parameters(lowering.text(template)[1:-1])
    if declarator and (last := declarator.children[-1]).type == "trailing_return_type":
        closure.result = spelling.type_name(lowering.text(last).removeprefix("->").strip())
    closure.mutable = "mutable" in lowering.text(node, body)
    return closure


def _parenthesized(lowering: Lowering, node: Node) -> Expression:
    inner = node.named_children[0]
    if inner.type == "compound_statement":  # ({ statements; })
        return syntax.Call(
            syntax.Lambda((), (), lowering.statement(inner)), (), lowering.place(node)
        )
    return lowering.expression(inner)


_LOWER: dict[str, Callable[[Lowering, Node], Expression]] = {
    **dict.fromkeys(
        [
            "identifier",
            "qualified_identifier",
            "template_function",
            "template_type",
            "type_identifier",
            "primitive_type",
            "sized_type_specifier",
            "dependent_name",
            "this",
        ],
        _name,
    ),
    **dict.fromkeys(_CONSTANTS, lambda _, node: syntax.Literal(_CONSTANTS[node.type])),
    **dict.fromkeys(
        [
            "concatenated_string",
            "raw_string_literal",
            "user_defined_literal",
            "alignof_expression",
            "offsetof_expression",
        ],
        lambda *_: _OPAQUE,
    ),
    "string_literal": lambda lowering, node: syntax.Literal(lowering.text(node)[1:-1]),
    "number_literal": _number,
    "char_literal": _character,
    "field_expression": _member,
    "call_expression": _call,
    "compound_literal_expression": _call,
    "new_expression": _call,
    "subscript_expression": _index,
    "unary_expression": _unary,
    "pointer_expression": _unary,
    "binary_expression": _binary,
    "comma_expression": _binary,
    "assignment_expression": _assignment,
    "update_expression": _update,
    "conditional_expression": _conditional,
    "cast_expression": _cast,
    "sizeof_expression": _sizeof,
    "lambda_expression": _lambda,
    "parenthesized_expression": _parenthesized,
    "initializer_list": lambda lowering, node: syntax.Braces(lowering.items(node)),
    "parameter_pack_expansion": lambda lowering, node: syntax.Unary(
        "...", lowering.field(node, "pattern"), lowering.words(node)
    ),
    "delete_expression": lambda lowering, node: syntax.Unary(
        "delete", lowering.expression(node.named_children[-1])
    ),
    "fold_expression": _fold,
    "initializer_pair": _designated,
    "gnu_asm_expression": _assembly,
}
