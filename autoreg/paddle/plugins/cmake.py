"""Runs a backend's CMake files, as far as they choose sources, include paths and macros.

Options are given on the command line, so every `if` that isn't a constant may go either way.
"""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from autoreg.paddle.plugins.cmake_files import PADDLE, ROOT, UNKNOWN, Files, absolute
from autoreg.paddle.plugins.cmake_syntax import Command, read_commands
from autoreg.paddle.plugins.cmake_variables import Variables

LISTS_FILE = "CMakeLists.txt"

_CONSTANTS = {
    **dict.fromkeys(("1", "ON", "YES", "TRUE"), True),
    **dict.fromkeys(("0", "OFF", "NO", "FALSE"), False),
}
_SCOPES = ("PUBLIC", "PRIVATE", "INTERFACE")
_LIBRARY_KINDS = ("SHARED", "MODULE", "STATIC", "OBJECT", "IMPORTED")
_FLAGS = ("CMAKE_CXX_FLAGS", "CMAKE_CUDA_FLAGS")
_DEFINITION = re.compile(r"(?:-D)?(\w+)(?:=(.*))?")
_FLAG = re.compile(r"(?<!\S)-D\S+")
_MOST_COMMANDS = 100_000
_MOST_NESTING = 20


@dataclass
class Recipe:
    """What the files say. Paths are absolute, as `Files` has them, and may have unknown parts.

    `sources` are all that some target may compile, `excluded` those that were taken off a list.
    `macros` are defined whatever the options, and `optional_macros` for some. `sought` are the
    CMake files of the plugin's tree that were read or looked for.
    """

    sources: list[str] = field(default_factory=list)
    excluded: list[str] = field(default_factory=list)
    listed: list[str] = field(default_factory=list)
    include_folders: list[str] = field(default_factory=list)
    macros: dict[str, str] = field(default_factory=dict)
    optional_macros: set[str] = field(default_factory=set)
    sought: list[str] = field(default_factory=list)
    has_library: bool = False


def read_recipe(files: Files, folder: str) -> Recipe:
    """`folder` is the backend's, in the plugin's tree."""
    run = _Run(files, absolute(folder, ROOT))
    run.read(absolute(posixpath.join(folder, LISTS_FILE), ROOT))
    return run.recipe


class _Run:
    def __init__(self, files: Files, top: str) -> None:
        self.recipe = Recipe()
        self._files = files
        self._variables = Variables(
            {
                **dict.fromkeys(("PADDLE_SOURCE_DIR", "PADDLE_INC_DIR"), PADDLE),
                **dict.fromkeys(("CMAKE_SOURCE_DIR", "PROJECT_SOURCE_DIR"), top),
                **dict.fromkeys(("CMAKE_CURRENT_SOURCE_DIR", "CMAKE_CURRENT_LIST_DIR"), top),
                **{f"{of}_BINARY_DIR": "/build" for of in ("CMAKE", "CMAKE_CURRENT", "PROJECT")},
            }
        )
        self._routines: dict[str, Command] = {}
        self._programs: set[str] = set()
        self._is_certain = True
        self._budget, self._depth = _MOST_COMMANDS, 0
        self._handlers: dict[str, Callable[[list[str]], None]] = {
            "add_compile_definitions": self._define,
            "add_compile_options": self._add_flags,
            "add_definitions": self._add_flags,
            "add_executable": lambda words: self._programs.add(words[0]),
            "add_subdirectory": self._add_subdirectory,
            "aux_source_directory": lambda w: self._file(["GLOB", w[-1], f"{w[0]}/*.c*"]),
            "file": self._file,
            "get_filename_component": self._get_filename_component,
            "include": self._include,
            "include_directories": self._add_include_folders,
            "list": self._list,
            "set": self._set,
            "string": self._string,
            "target_compile_definitions": self._of_target(self._define),
            "target_compile_options": self._of_target(self._add_flags),
            "target_include_directories": self._of_target(self._add_include_folders),
            "target_sources": self._of_target(self._compile),
            **dict.fromkeys(("message", "set_source_files_properties"), lambda _: None),
        }

    def read(self, spelled: str) -> bool:
        """False if the plugin has no such file. Links to Paddle's own modules aren't followed."""
        tree, path = self._files.tree, self._files.own(spelled)
        if path is None or UNKNOWN in path:
            return False
        self.recipe.sought.append(path)
        if not tree.exists(path) or self._files.own(absolute(tree.canonical(path), ROOT)) is None:
            return False
        commands = read_commands(tree.read(path))
        if commands is None:  # it may add any file
            self.recipe.sources.append(UNKNOWN)
        with self._inside(CMAKE_CURRENT_LIST_DIR=posixpath.dirname(spelled)):
            self._run(commands or ())
        return True

    @contextmanager
    def _inside(self, certain: bool = True, **fixed: str) -> Iterator[None]:
        before = self._is_certain, self._variables.fixed
        self._is_certain &= certain
        self._variables.fixed = self._variables.fixed | fixed
        self._depth += 1
        yield
        self._depth -= 1
        self._is_certain, self._variables.fixed = before

    def _run(self, commands: Sequence[Command], certain: bool = True) -> None:
        self._budget -= len(commands)
        if self._budget < 0 or self._depth > _MOST_NESTING:
            self.recipe.sources.append(UNKNOWN)
            return
        with self._inside(certain):
            for command in commands:
                self._step(command)

    def _step(self, command: Command) -> None:
        name = command.name
        if name == "set" and command.words:  # as in `set(SRCS ${SRCS} a.cc)`
            self._variables.start(command.words[0].text)
        words = self._variables.expand(command.words)
        if name in ("if", "elseif", "else", "block"):
            holds = _CONSTANTS.get(" ".join(w.text for w in command.words).upper())
            holds = True if name in ("else", "block") else holds
            self._run(() if holds is False else command.body, certain=holds is True)
            self._run(() if holds else command.otherwise, certain=holds is False)
        elif not words:
            self._run(self._routines[name].body if name in self._routines else command.body, False)
        elif name in ("macro", "function"):
            self._routines[words[0].lower()] = command
        elif name in ("foreach", "while"):
            self._loop(command, words)
        elif name in self._handlers:
            self._handlers[name](words)
        elif name in self._routines:
            self._call(self._routines[name], words)
        elif name.endswith("_library") and name != "find_library":
            self.recipe.has_library |= "SHARED" in words or "MODULE" in words
            self._compile([each for each in words[1:] if each not in _LIBRARY_KINDS])
        else:  # it may compile the files that it is given, and add to the lists that it is named
            self._may_set(words)
            self._compile([each for each in words if UNKNOWN not in each])

    def _loop(self, loop: Command, words: list[str]) -> None:
        """The body is run once, on all the items together."""
        items = words[1:]
        if items[:2] == ["IN", "LISTS"]:
            items = [item for name in items[2:] for item in self._variables[name]]
        if loop.name == "foreach":
            self._variables.assign(words[0], [UNKNOWN] if "RANGE" in items else items, True)
        self._run(loop.body, certain=False)

    def _call(self, routine: Command, words: list[str]) -> None:
        parameters = [each.text for each in routine.words[1:]]
        given = {"ARGV": words, "ARGN": words[len(parameters) :]}
        given |= {name: [word] for name, word in zip(parameters, words, strict=False)}
        for name, items in given.items():
            self._variables.assign(name, items, certain=True)
        self._run(routine.body, certain=routine.name == "macro")

    def _here(self, path: str) -> str:
        return absolute(path, self._variables.fixed["CMAKE_CURRENT_SOURCE_DIR"])

    def _set(self, words: list[str]) -> None:
        name, *items = words
        items = items[: items.index("CACHE")] if "CACHE" in items else items
        if name in _FLAGS:
            self._add_flags(items)
        items = [each for each in items if each != "PARENT_SCOPE"]
        self._variables.assign(name, items, self._is_certain)

    def _string(self, words: list[str]) -> None:
        if words[0] == "APPEND" and words[1:] and words[1] in _FLAGS:
            self._add_flags(words[2:])
        else:
            self._may_set(words[1:])

    def _may_set(self, words: list[str]) -> None:
        for name in filter(self._variables.__contains__, words):
            self._variables.assign(name, [UNKNOWN], certain=False)

    def _list(self, words: list[str]) -> None:
        if len(words) > 1:
            before = self._variables[words[1]]
            self._variables.change_list(words[0], words[1], words[2:], self._is_certain)
            if words[0] in ("REMOVE_ITEM", "FILTER"):
                gone = set(before) - set(self._variables[words[1]])
                self.recipe.excluded += map(self._here, gone)

    def _file(self, words: list[str]) -> None:
        if words[0] not in ("GLOB", "GLOB_RECURSE") or len(words) < 2:
            return
        patterns, base = words[2:], None
        if "RELATIVE" in patterns[:-1]:
            base = self._here(patterns.pop(patterns.index("RELATIVE") + 1))
        found = [
            path
            for pattern in patterns
            if not pattern.isidentifier()
            for path in self._files.glob(self._here(pattern), words[0] == "GLOB_RECURSE")
        ]
        self.recipe.listed += found
        if base:
            found = [p if UNKNOWN in base + p else posixpath.relpath(p, base) for p in found]
        self._variables.assign(words[1], found, self._is_certain)

    def _get_filename_component(self, words: list[str]) -> None:
        name, *paths, part = words if len(words) > 1 else [*words, ""]
        if part in ("ABSOLUTE", "REALPATH"):
            paths = list(map(self._here, paths))
        else:
            paths = list(map(posixpath.dirname, paths)) if part == "DIRECTORY" else [UNKNOWN]
        self._variables.assign(name, paths, self._is_certain)

    def _include(self, words: list[str]) -> None:
        """A module is sought along CMAKE_MODULE_PATH."""
        if words[0].endswith((".cmake", ".txt")):
            self.read(self._here(words[0]))
        else:
            folders = self._variables["CMAKE_MODULE_PATH"]
            any(self.read(self._here(f"{folder}/{words[0]}.cmake")) for folder in folders)

    def _add_subdirectory(self, words: list[str]) -> None:
        """What it sets is its own, but for the sources that it adds."""
        folder = self._here(words[0])
        with self._inside(certain=False, CMAKE_CURRENT_SOURCE_DIR=folder):
            self.read(f"{folder}/{LISTS_FILE}")

    def _of_target(self, handler: Callable[[list[str]], None]) -> Callable[[list[str]], None]:
        def handle(words: list[str]) -> None:
            if words[0] not in self._programs:
                handler([each for each in words[1:] if each not in _SCOPES])

        return handle

    def _compile(self, words: list[str]) -> None:
        self.recipe.sources += map(self._here, filter(None, words))

    def _add_include_folders(self, words: list[str]) -> None:
        folders = [self._here(each) for each in words if each not in ("BEFORE", "AFTER", "SYSTEM")]
        at = 0 if "BEFORE" in words else len(self.recipe.include_folders)
        self.recipe.include_folders[at:at] = folders

    def _add_flags(self, words: list[str]) -> None:
        self._define([flag for word in words for flag in _FLAG.findall(word)])

    def _define(self, words: list[str]) -> None:
        for definition in filter(None, map(_DEFINITION.fullmatch, words)):
            name, value = definition[1], "1" if definition[2] is None else definition[2]
            if self._is_certain:
                is_settled = self.recipe.macros.get(name, value) == value
                self.recipe.macros[name] = value if is_settled else UNKNOWN
            else:
                self.recipe.optional_macros.add(name)
