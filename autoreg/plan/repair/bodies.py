"""The statements of an InferMeta function, as far as an edit has to know them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tree_sitter import Node

from autoreg.cxx import lexer
from autoreg.cxx.outline import Declaration
from autoreg.cxx.parser import parse
from autoreg.infer.runtime.world import World
from autoreg.model.edits import Edit
from autoreg.model.places import Span

_CHECK = re.compile(r"PADDLE_ENFORCE\w*\s*\(")
_READ = re.compile(r"\(\s*(\w+)\.(?:dims|dtype)\(\)\s*\);\Z")
_DEEPEST_CALL = 3
_WRITTEN = r"(?!\s*(?:=[^=]|;))"  # not where a variable is declared or assigned


@dataclass(frozen=True, slots=True)
class Setting:
    """A statement that does nothing but set one output's dtype: a call, or an `if` of calls."""

    statement: Span
    argument: Span | None
    lines: range


class Body:
    def __init__(self, definition: Declaration, data: bytes) -> None:
        self._file, self._start = definition.file, definition.body
        self._text = lexer.decode(data)
        self._source = self._text[definition.body : definition.end]
        self._code = lexer.blank_literals(self._source)
        self._nodes = list(_below(parse(self._code)))
        own = next((each for each in self._nodes if each.type == "compound_statement"), None)
        self._top = own.named_children if own and own.start_byte == 0 else []

    def mentions(self, word: str) -> bool:
        return word in lexer.words_in(self._code)

    def settings(self, output: str) -> list[Setting]:
        found: list[Node] = []
        for node in self._nodes:
            is_inner = bool(found) and node.end_byte <= found[-1].end_byte
            if not is_inner and self._stands_alone(node) and self._only_sets(node, output):
                found.append(node)
        return [self._setting(node) for node in found]

    def sizings(self, output: str) -> list[Span]:
        """The `set_dims` statements of an output, but for those whose block sets its dtype too."""
        found = [
            node
            for node in self._nodes
            if self._stands_alone(node) and self._calls(node, output, "set_dims") and node.parent
            if not any(
                self._calls(other, output, "set_dtype|share_meta") for other in node.parent.children
            )
        ]
        return list(map(self._span, [node for node in found if node in self._top][-1:] or found))

    def present_at(self, statement: Span) -> set[str]:
        """The tensors that a statement reads, or that the `if`s around it test for."""
        start, end = statement.start - self._start, statement.end - self._start
        found = set(_READ.findall(self._code[start:end]))
        for node in (each for each in self._nodes if each.type == "if_statement"):
            test, arm = map(node.child_by_field_name, ("condition", "consequence"))
            if test and arm and arm.start_byte <= start < arm.end_byte:
                parts = [] if "||" in self._of(test) else self._of(test)[1:-1].split("&&")
                found.update(each.strip().removesuffix(".initialized()") for each in parts)
        return found

    def dereferences(self, output: str) -> bool:
        """Whether every run uses the pointer, which so is never null."""
        return any(self._calls(node, output, r"\w+") for node in self._before_any_return())

    def passes_on(self, output: str) -> Iterator[tuple[str, int]]:
        """The functions that every run hands an output to, each with the argument's position."""
        for node in self._before_any_return():
            call = re.match(r"(?:\w*::)*(\w+)\s*\(", self._of(node))
            split = call and lexer.split_arguments(self._of(node), call.end() - 1)
            if call and split:
                passed = [self._of(node)[start:end].strip() for start, end in split[0]]
                yield from ((call[1], at) for at, each in enumerate(passed) if each == output)

    def orphans_a_variable(self, removed: list[Span]) -> bool:
        """Whether only this code reads some local variable. Paddle's build rejects unused ones."""
        code, words = self._code, set()
        for span in removed:
            start, end = span.start - self._start, span.end - self._start
            words.update(lexer.words_in(code[start:end]))
            code = code[:start] + " " * (end - start) + code[end:]
        return any(
            re.search(rf"[\w>&*]\s+{word}\s*[=;]", code)
            and not re.search(rf"\b{word}\b{_WRITTEN}", code)
            for word in words
        )

    def after(self, statement: Span, code: str) -> Edit:
        return self._inserted(statement.end - self._start, code)

    def on_every_path(self, code: str) -> Edit:
        """Last or, if the function can return early, right after its opening checks."""
        if not self.mentions("return"):
            position = len(self._code) - 1
            line = self._code.rfind("\n", 0, position) + 1
            if self._source[line:position].strip():
                return self._edit(position, f"\n{code}")
            return self._edit(line, code)
        position = 1
        for node in self._top:
            if not _CHECK.match(self._of(node)):
                break
            position = node.end_byte
        return self._inserted(position, code)

    def _inserted(self, position: int, code: str) -> Edit:
        """On the next line, if nothing but a comment follows on this one."""
        rest = self._source[position:].partition("\n")[0]
        if self._code[position : position + len(rest)].strip() or "/*" in rest:
            return self._edit(position, f"\n{code}")
        return self._edit(position + len(rest) + 1, code)

    def _edit(self, position: int, code: str) -> Edit:
        offset = self._start + position
        return Edit(Span(self._file, offset, offset), code.encode())

    def _before_any_return(self) -> Iterator[Node]:
        for node in self._top:
            if "return" in lexer.words_in(self._of(node)):
                return
            yield node

    def _only_sets(self, node: Node | None, output: str) -> bool:
        """A test of a pointer has no `else`, and has to stay."""
        if node is None:
            return False
        if node.type == "if_statement":
            arms = (node.child_by_field_name(arm) for arm in ("consequence", "alternative"))
            has_comments = self._of(node) != self._source[node.start_byte : node.end_byte]
            return not has_comments and all(self._only_sets(arm, output) for arm in arms)
        if node.type in ("compound_statement", "else_clause"):
            return node.named_child_count == 1 and self._only_sets(node.named_children[0], output)
        return self._calls(node, output, "set_dtype")

    def _setting(self, node: Node) -> Setting:
        statement, argument = self._span(node), None
        if node.type == "expression_statement":
            code = self._of(node)
            start, end = code.index("(") + 1, code.rindex(")")
            argument = Span(self._file, statement.start + start, statement.start + end)
        first, last = (lexer.line_of(self._text, at) for at in (statement.start, statement.end))
        return Setting(statement, argument, range(first, last + 1))

    def _calls(self, node: Node, output: str, methods: str) -> bool:
        call = rf"{output}\s*->\s*(?:{methods})\s*\("
        return node.type == "expression_statement" and bool(re.match(call, self._of(node)))

    def _stands_alone(self, node: Node) -> bool:
        """Whether this is a statement that another can be put beside."""
        in_block = node.parent is not None and node.parent.type == "compound_statement"
        return in_block and node.type != "compound_statement"

    def _of(self, node: Node) -> str:
        return self._code[node.start_byte : node.end_byte]

    def _span(self, node: Node) -> Span:
        return Span(self._file, self._start + node.start_byte, self._start + node.end_byte)


def is_never_null(world: World, definition: Declaration, output: str, depth: int = 0) -> bool:
    """Whether the function, or one of its file that it calls, uses the pointer on every run."""
    body = Body(definition, world.read(definition.file))
    if body.dereferences(output):
        return True
    written_out = [
        each
        for each in world.program.file(definition.file).declarations
        if each.body >= 0 and each.buffer.rows is None and depth < _DEEPEST_CALL
    ]
    return any(
        is_never_null(world, callee, name, depth + 1)
        for function, position in body.passes_on(output)
        for callee in written_out
        if callee.name == function
        for name in _parameters(callee)[position : position + 1]
    )


def _parameters(function: Declaration) -> list[str]:
    head = function.buffer.text[function.start : function.body]
    return re.findall(r"(\w+)\s*[,)]", head)


def _below(root: Node) -> Iterator[Node]:
    """In the order of the text. Expressions, and so lambdas, are not entered."""
    pending = [root]
    while pending:
        node = pending.pop()
        yield node
        if node.type not in ("expression_statement", "declaration"):
            pending += reversed(node.named_children)
