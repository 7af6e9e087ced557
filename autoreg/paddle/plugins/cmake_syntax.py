"""A CMake file as commands and blocks."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import tree_sitter_cmake
from tree_sitter import Language, Node, Parser


@dataclass(frozen=True, slots=True)
class Word:
    """An argument without its quotes. One that isn't quoted may stand for several."""

    text: str
    is_quoted: bool


@dataclass(frozen=True, slots=True)
class Command:
    """`name` is in lower case. `body` is that of an `if`, `else`, `foreach`, `macro` and so on."""

    name: str
    words: tuple[Word, ...]
    body: tuple["Command", ...] = ()
    otherwise: tuple["Command", ...] = ()


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_cmake.language()))


def read_commands(data: bytes) -> tuple[Command, ...] | None:
    """None if CMake would refuse the file."""
    root = _parser().parse(data + b"\n").root_node
    return None if root.has_error else tuple(_commands(root))


def _commands(body: Node) -> Iterator[Command]:
    for node in body.named_children:
        if node.type == "normal_command":
            yield Command(_text(node.children[0]).lower(), _words(node))
        elif not node.type.endswith("comment"):
            yield _block([each for each in node.children if not each.type.endswith("comment")])


def _block(parts: list[Node]) -> Command:
    """`if() body elseif() body else() body endif()`, or a block with one body."""
    head, *rest = parts
    body = tuple(_commands(rest.pop(0))) if rest[0].type == "body" else ()
    otherwise = (_block(rest),) if len(rest) > 1 else ()
    return Command(head.children[0].type, _words(head), body, otherwise)


def _words(command: Node) -> tuple[Word, ...]:
    lists = [each for each in command.children if each.type == "argument_list"]
    arguments = [each for listed in lists for each in listed.children if each.type == "argument"]
    return tuple(_word(argument.children[0]) for argument in arguments)


def _word(node: Node) -> Word:
    text = _text(node)
    if node.type == "unquoted_argument":
        return Word(text, False)
    marks = 1 if node.type == "quoted_argument" else text.index("[", 1) + 1
    return Word(text[marks:-marks], True)


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")
