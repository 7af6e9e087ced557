"""Single statements of a Python file, parsed with libcst.

libcst takes about a second for a few thousand lines, so a file is never parsed whole. Statements
are found by a text search, in a copy with the strings and comments blanked, and parsed alone.
"""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache

import libcst as cst
from libcst.helpers import get_full_name_for_node

from autoreg.model.errors import UserError
from autoreg.source.tree import Tree

_STRING_OR_COMMENT = re.compile(
    r"#[^\n]*"
    r"|'''(?:[^\\]|\\.)*?'''|'(?:[^'\\\n]|\\.)*'"
    r'|"""(?:[^\\]|\\.)*?"""|"(?:[^"\\\n]|\\.)*"',
    re.DOTALL,
)
_CLASS = re.compile(r"^([ \t]*)class[ \t]+(\w+)", re.MULTILINE)
_BRACKET_OR_LINE_END = re.compile(r"[(\[{]|[)\]}]|(?<!\\)\n")


@dataclass(frozen=True)
class Class:
    """A class statement, which spans `start` up to `end` of its module's text."""

    name: str
    start: int
    end: int


class Module:
    """`code` is the text with its strings and comments blanked."""

    def __init__(self, data: bytes) -> None:
        self._text = data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n") + "\n"
        self.code = _STRING_OR_COMMENT.sub(lambda match: "~" * len(match[0]), self._text)

    @cached_property
    def classes(self) -> list[Class]:
        found = []
        for match in _CLASS.finditer(self.code):
            dedent = re.compile(rf"\n[ \t]{{0,{len(match[1])}}}[\w@]")
            end = dedent.search(self.code, self._end_of_statement(match.start()))
            found.append(Class(match[2], match.start(), end.start() if end else len(self.code)))
        return found

    def bases(self, cls: Class) -> list[str]:
        """A class's bases as dotted names."""
        header = self._statement(cls.start)
        node = _parse(f"{header}\n pass") or _parse(header)
        if not isinstance(node, cst.ClassDef):
            return []
        return [name for base in node.bases if (name := get_full_name_for_node(base.value))]

    def assigned(self, name: str, within: Class | None = None) -> Iterator[cst.BaseExpression]:
        """The values given to a variable or an attribute called `name`."""
        pattern = rf"{name}[ \t]*(?::[^=\n]*)?=(?!=)"
        for node in self._statements(pattern, within):
            if isinstance(node, cst.Assign):
                targets: list[cst.BaseExpression] = [each.target for each in node.targets]
            elif isinstance(node, cst.AnnAssign):
                targets = [node.target]
            else:
                continue
            if node.value and name in map(last_name, targets):
                yield node.value

    def arguments_of_own_functions(self, text: str) -> Iterator[cst.BaseExpression]:
        """The arguments in statements like `create_test_class("text", ...)`."""
        functions = set(re.findall(r"^def (\w+)", self.code, re.MULTILINE))
        for match in re.finditer(r"^[ \t]*(\w+)\(", self.code, re.MULTILINE):
            if match[1] in functions and text in (statement := self._statement(match.start())):
                node = _parse(statement)
                if isinstance(node, cst.Expr) and isinstance(node.value, cst.Call):
                    yield from (argument.value for argument in node.value.args)

    @cached_property
    def imports(self) -> dict[str, str]:
        """The dotted name behind each imported name. `from a import *` is under `a.*`."""
        found = {}
        for node in self._statements(r"import\b"):
            if isinstance(node, cst.Import | cst.ImportFrom):
                module = getattr(node, "module", None)
                prefix = f"{get_full_name_for_node(module)}." if module else ""
                if isinstance(node.names, cst.ImportStar):
                    found[f"{prefix}*"] = f"{prefix}*"
                    continue
                for alias in node.names:
                    local = alias.evaluated_alias or alias.evaluated_name
                    found[local] = prefix + alias.evaluated_name
        return found

    def _statements(self, pattern: str, within: Class | None = None) -> Iterator[cst.CSTNode]:
        """The statements whose first line matches `pattern`."""
        start, end = (within.start, within.end) if within else (0, len(self.code))
        for match in re.compile(pattern).finditer(self.code, start, end):
            if node := _parse(self._statement(self.code.rfind("\n", 0, match.start()) + 1)):
                yield node

    def _statement(self, start: int) -> str:
        return self._text[start : self._end_of_statement(start)].strip()

    def _end_of_statement(self, start: int) -> int:
        depth = 0
        for match in _BRACKET_OR_LINE_END.finditer(self.code, start):
            if match[0] != "\n":
                depth += 1 if match[0] in "([{" else -1
            elif depth <= 0:
                return match.start()
        return len(self.code)


def sources_in(tree: Tree, paths: Iterable[str]) -> dict[str, bytes]:
    """The Python files among `paths`. An unreadable one is no reason to hold back a patch."""
    wanted = [path for path in paths if path.endswith(".py")]
    tree.prefetch(wanted)
    found = {}
    for path in wanted:
        with suppress(UserError):
            found[path] = tree.read(path)
    return found


def last_name(node: cst.BaseExpression) -> str | None:
    """`op_type`, of `op_type` and of `self.__class__.op_type`."""
    if isinstance(node, cst.Attribute):
        return node.attr.value
    return node.value if isinstance(node, cst.Name) else None


def strings(node: cst.BaseExpression) -> set[str]:
    """The strings that an expression such as `"a" if merged else "b"` may come to."""
    if isinstance(node, cst.IfExp):
        return strings(node.body) | strings(node.orelse)
    return {node.raw_value} if isinstance(node, cst.SimpleString) else set()


@lru_cache(maxsize=4096)
def _parse(statement: str) -> cst.CSTNode | None:
    try:
        node = cst.parse_statement(statement)
    except (cst.ParserSyntaxError, cst.CSTValidationError):
        return None
    return node.body[0] if isinstance(node, cst.SimpleStatementLine) else node
