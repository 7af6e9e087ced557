"""From tree-sitter's nodes to statements."""

import re
from collections.abc import Callable
from functools import cache, partial

from tree_sitter import Node

from autoreg.cxx import limits, masks, spelling, syntax
from autoreg.cxx.buffer import Buffer
from autoreg.cxx.lexer import WORD
from autoreg.cxx.lowering import Lowering, read_expression
from autoreg.cxx.parser import parse
from autoreg.cxx.syntax import Statement, StatementForm
from autoreg.model.places import Location

_NOTHING = syntax.Compound(())
_NOWHERE = Location("", 0)
_LOCAL_TYPES = ("struct_specifier", "class_specifier", "enum_specifier")
_FUNCTION_POINTER = re.compile(r"\(\s*(?:\w+::)*[*&]\s*(?:const\s+)?(\w+)\s*\)\s*\(")
_MEMBER_POINTER = re.compile(r"(?:\w+::)+(?=\*)")
_BINDINGS = re.compile(r"([&\s]*)\[([\w\s,]+)\]")
_DECLARING = frozenset(
    [
        *("declaration", "alias_declaration", "type_definition", "using_declaration", "ERROR"),
        *("namespace_alias_definition", *_LOCAL_TYPES),
    ]
)
_UNNAMED = "_unnamed"
_BUILD = re.compile(r"if\(\s*__build\((\d+)\)")


def read_body(buffer: Buffer) -> Statement:
    """The statements of a buffer that holds a function's braces. They are parsed on first use."""
    return Statement(buffer.text, False, lambda: _form(*_parsed(buffer)))


def _parsed(buffer: Buffer) -> tuple[Lowering, Node]:
    """A block. Most of the long blocks inside it are never run, so they wait for `_filled`."""
    prefix = "void _()"
    emptied, shift = masks.inner_blocks(buffer.text), len(prefix)
    root = parse(prefix + buffer.text, [(shift + a + 1, shift + b) for a, b in emptied.items()])
    found = root.named_children
    body = found[0].child_by_field_name("body") if len(found) == 1 else None
    return Lowering(buffer, shift, _statement, emptied), body or root


def _filled(lowering: Lowering, block: Node) -> tuple[Lowering, Node]:
    if (offset := lowering.offset(block)) not in lowering.emptied:
        return lowering, block
    return _parsed(lowering.buffer.excerpt(offset, lowering.text(block)))


def read_value(buffer: Buffer) -> syntax.Expression:
    return read_expression(buffer, _statement)


@cache
def read_spelled(text: str, place: Location = _NOWHERE) -> syntax.Expression:
    return read_value(Buffer(text, place))


def _statement(lowering: Lowering, node: Node) -> Statement:
    text = lowering.text(node)
    declares = node.type in _DECLARING or _BUILD.match(text) is not None
    statement = Statement(text, declares, partial(_form, lowering, node))
    if node.type == "labeled_statement":
        statement.label, statement.declares = lowering.text(node.children[0]), True
    return statement


def _form(lowering: Lowering, node: Node) -> StatementForm:
    lower = _LOWER.get(node.type)
    damaged = node.has_error and any(child.is_error for child in node.children)
    if lower is None or (damaged and lower is not _block):
        return syntax.Evaluate(lowering.unparsed(node))
    return lower(lowering, node)


def _child(lowering: Lowering, node: Node, field: str) -> Statement | None:
    child = node.child_by_field_name(field)
    if child is not None and child.type in ("else_clause", "init_statement"):
        child = child.named_children[0]
    return None if child is None else lowering.statement(child)


def _body(lowering: Lowering, node: Node, field: str = "body") -> Statement:
    return _child(lowering, node, field) or Statement("", False, lambda: _NOTHING)


def _block(lowering: Lowering, node: Node) -> StatementForm:
    if lowering.offset(node) in lowering.emptied:
        return _form(*_filled(lowering, node))
    return syntax.Compound(tuple(map(lowering.statement, node.named_children)))


def _expression(lowering: Lowering, node: Node) -> StatementForm:
    found = node.named_children
    if not found:
        return _NOTHING
    value = lowering.expression(found[0])
    if isinstance(value, syntax.Binary) and value.operator in ("&&", "||"):  # ready && Run();
        arms = [value.right, syntax.Literal(0)][:: 1 if value.operator == "&&" else -1]
        value = syntax.Conditional(lowering.test(found[0].children[0]), *arms)
    return syntax.Evaluate(value)


def _variable(lowering: Lowering, kind: str, node: Node) -> syntax.Variable | None:
    """One declarator. `Functor<T> f(ctx, x);` parses as a prototype, but is a construction."""
    initializer = node.child_by_field_name("value") if node.type == "init_declarator" else None
    text = lowering.text(node, initializer)
    if bindings := _BINDINGS.match(text):
        text = f"{bindings[1]} _"
    elif owner := _MEMBER_POINTER.match(text):
        text = text[owner.end() :]
    pointer = _FUNCTION_POINTER.match(text)
    head, bracket, rest = (
        (f"*{pointer[1]}" if pointer else text)
        .partition("=" if initializer else "\0")[0]
        .partition("(")
    )
    found = spelling.declarator(f"{kind} {head.rstrip()}")
    if found is None or not found[1]:
        return None
    variable = syntax.Variable(found[1], found[0], lowering.place(node))
    variable.bindings = tuple(WORD.findall(bindings[2])) if bindings else ()
    if bracket and initializer is None:
        call = lowering.reparse(lowering.offset(node), f"_({rest}")
        variable.arguments = call.arguments if isinstance(call, syntax.Call) else (call,)
    elif initializer is not None and initializer.type == "argument_list":
        variable.arguments = lowering.items(initializer)
    elif initializer is not None:
        variable.value = lowering.expression(initializer)
    return variable


def _declaration(lowering: Lowering, node: Node) -> StatementForm:
    declarators = node.children_by_field_name("declarator")
    if not declarators:
        return _NOTHING
    kind, local_type = lowering.text(node, declarators[0]), None
    defined = node.child_by_field_name("type")
    if defined and defined.type in _LOCAL_TYPES and defined.child_by_field_name("body"):
        name = defined.child_by_field_name("name")
        local_type = _local_type(lowering, defined)
        kind = lowering.text(node, defined) + (lowering.text(name) if name else _UNNAMED)
    variables = [_variable(lowering, kind, declarator) for declarator in declarators]
    if (value := node.child_by_field_name("value")) and variables[0]:  # if (auto* p = value)
        variables[0].value = lowering.expression(value)
    if all(variables):
        return syntax.Declare(tuple(filter(None, variables)), local_type)
    if declarators[0].type == "parenthesized_declarator":  # Call(x);
        return syntax.Evaluate(lowering.reparse(lowering.offset(node), lowering.text(node)[:-1]))
    return syntax.Evaluate(lowering.unparsed(node))


def _misread(lowering: Lowering, node: Node) -> StatementForm:
    """`Slot(a) = 0;` parses as a pure virtual function."""
    return syntax.Evaluate(lowering.reparse(lowering.offset(node), lowering.text(node).rstrip(";")))


def _alias(lowering: Lowering, node: Node) -> StatementForm:
    name, kind = spelling.alias(lowering.text(node))
    return syntax.Alias(name, kind)


def _local_type(lowering: Lowering, node: Node) -> syntax.LocalType:
    text = lowering.text(node) + ";"
    if node.type != "enum_specifier" and not node.child_by_field_name("name"):
        text = text.replace(node.children[0].type, f"{node.children[0].type} {_UNNAMED}", 1)
    return syntax.LocalType(lowering.buffer.excerpt(lowering.offset(node), text))


def _namespace_alias(lowering: Lowering, node: Node) -> StatementForm:
    word = lowering.text(node.children[1])
    target = spelling.name(lowering.text(node).partition("=")[2].strip("; \r\n"))
    is_new = target is not None and target.parts[0].word != word
    return syntax.NamespaceAlias(word, target) if target and is_new else _NOTHING


def _using(lowering: Lowering, node: Node) -> StatementForm:
    words = lowering.text(node).rstrip(";").split()
    name = spelling.name(words[-1])
    return syntax.Import(name, words[1] == "namespace") if name else _NOTHING


def _condition(lowering: Lowering, node: Node) -> tuple[Statement | None, syntax.Test]:
    """What `(setup; test)` declares, and the test."""
    clause = node.child_by_field_name("condition") or node
    value = clause.child_by_field_name("value") or clause
    if clause.has_error and any(child.is_error for child in clause.children):
        value = clause
    if value.type != "declaration":
        return _child(lowering, clause, "initializer"), lowering.test(value)
    word = WORD.findall(lowering.text(value).partition("=")[0])[-1]
    return lowering.statement(value), syntax.Test(read_spelled(word), word, lowering.place(value))


def _check_chain(node: Node | None) -> None:
    for _ in range(limits.ELSE_IFS):
        clause = node.child_by_field_name("alternative") if node else None
        if clause is None:
            return
        node = clause.named_child(0)
    raise limits.LimitError(f"this `if` nests more than {limits.ELSE_IFS} `else if`")


def _if(lowering: Lowering, node: Node) -> StatementForm:
    _check_chain(node)
    arms = _body(lowering, node, "consequence"), _child(lowering, node, "alternative")
    if build := _BUILD.match(lowering.text(node)):
        return syntax.BuildIf(lowering.buffer.guards[int(build[1])], lowering.place(node), *arms)
    return syntax.If(*_condition(lowering, node), *arms)


def _declaring_loop(
    lowering: Lowering, node: Node, setup: Statement, test: syntax.Test
) -> StatementForm:
    leave = Statement("break;", False, lambda: syntax.Jump("break", test.place))
    turn = syntax.If(setup, test, _body(lowering, node), leave)
    body = Statement(f"{{ {lowering.text(node)} break; }}", False, lambda: turn)
    return syntax.Loop(None, None, None, body, None, False, lowering.place(node))


def _loop(lowering: Lowering, node: Node) -> StatementForm:
    setup, element, test = _child(lowering, node, "initializer"), None, None
    if node.type == "while_statement":
        setup, test = _condition(lowering, node)
        if setup:  # while (auto* p = Next())
            return _declaring_loop(lowering, node, setup, test)
    elif condition := node.child_by_field_name("condition"):
        test = lowering.test(condition)
    elif declarator := node.child_by_field_name("declarator"):
        kind = lowering.text(node, declarator).partition("(")[2].rpartition(";")[2]
        element = _variable(lowering, kind, declarator)
        element = element or syntax.Variable("", spelling.UNKNOWN_TYPE, lowering.place(node))
        element.value = lowering.field(node, "right")
    body, runs_first = _body(lowering, node), node.type == "do_statement"
    update = _child(lowering, node, "update")
    return syntax.Loop(setup, element, test, body, update, runs_first, lowering.place(node))


def _switch(lowering: Lowering, node: Node) -> StatementForm:
    cases: list[syntax.SwitchCase] = []
    inner, block = _filled(lowering, node.named_children[-1])
    for child in block.named_children:
        if child.type == "case_statement":
            label = child.child_by_field_name("value")
            statements = child.named_children[1 if label else 0 :]
            test = inner.test(label) if label else None
            cases.append(syntax.SwitchCase(test, tuple(map(inner.statement, statements))))
        elif cases and not child.has_error:
            cases[-1].statements += (inner.statement(child),)
        else:
            return syntax.Evaluate(lowering.unparsed(node))
    setup, subject = _condition(lowering, node)
    return syntax.Switch(subject, tuple(cases), setup)


def _return(lowering: Lowering, node: Node) -> StatementForm:
    found = node.named_children
    return syntax.Return(lowering.expression(found[0]) if found else None, lowering.place(node))


def _jump(lowering: Lowering, node: Node) -> StatementForm:
    label = node.child_by_field_name("label")
    return syntax.Jump(
        node.children[0].type, lowering.place(node), lowering.text(label) if label else ""
    )


def _throw(lowering: Lowering, node: Node) -> StatementForm:
    return syntax.Evaluate(
        syntax.Unary(
            "throw", lowering.expression(node.named_child(0) if node.named_children else None)
        )
    )


def _try(lowering: Lowering, node: Node) -> StatementForm:
    handlers = []
    for clause in node.named_children[1:]:
        listed = spelling.parameters(lowering.text(clause.named_children[0])[1:-1])
        caught = next((each for each in listed if not each.pack), None)
        handlers.append(syntax.Handler(caught, _body(lowering, clause), lowering.place(clause)))
    return syntax.Try(_body(lowering, node), tuple(handlers))


_LOWER: dict[str, Callable[[Lowering, Node], StatementForm]] = {
    **dict.fromkeys(("for_statement", "for_range_loop", "while_statement", "do_statement"), _loop),
    **dict.fromkeys(("break_statement", "continue_statement", "goto_statement"), _jump),
    "static_assert_declaration": lambda *_: _NOTHING,
    **dict.fromkeys(_LOCAL_TYPES, _local_type),
    "namespace_alias_definition": _namespace_alias,
    "compound_statement": _block,
    **dict.fromkeys(
        ("labeled_statement", "attributed_statement"),
        lambda lowering, node: _form(lowering, node.named_children[-1]),
    ),
    "expression_statement": _expression,
    **dict.fromkeys(
        ("assignment_expression", "comma_expression", "update_expression", "call_expression"),
        lambda lowering, node: syntax.Evaluate(lowering.expression(node)),  # for (i = 0; ...
    ),
    "declaration": _declaration,
    "function_definition": _misread,
    "alias_declaration": _alias,
    "type_definition": _alias,
    "using_declaration": _using,
    "if_statement": _if,
    "switch_statement": _switch,
    "return_statement": _return,
    "throw_statement": _throw,
    "try_statement": _try,
}
