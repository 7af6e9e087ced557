"""The Python unit tests of an operator.

A test names its operator in an assignment, and other tests inherit it, in the same file or not:

    class TestSortOp(OpTest):
        def setUp(self):
            self.op_type = "sort_v2"

Other tests only call a Python function that runs the operator, or expect a pass to produce it.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import PurePosixPath

from autoreg.paddle.operators.python_api import PythonApi
from autoreg.paddle.operators.python_source import Class, Module, last_name, sources_in, strings
from autoreg.source.tree import Tree

USUAL_FOLDERS = ("legacy_test", "unittests")  # their tests need no special hardware or build
_ROOTS = ("test", "tests", "python", "backends")
_TEST_FOLDER = re.compile(r"(?:^|/)(?:tests?|unittests)/")
# XPU's tests set `op_name`, from which their harness makes `op_type`.
_ATTRIBUTES = ("op_type", "op_name")
_LISTED_TEST = re.compile(rb"^(test_\w+)", re.MULTILINE)
_EXCLUSIONS = re.compile("ignore|disable|skip|exclude")
_MOST_INDIRECT = 3
_QUOTED_WORD = re.compile(rb"""["'](\w+)["']""")
_IMPORTED = (re.compile(rb"import ([\w., ]+)"), re.compile(rb"from ([\w.]+) import"))


class UnitTests:
    """One text search over the test files serves all operators; libcst sees only what it finds.

    `paddle` holds the Python API, if `tree` is a plugin's.
    """

    def __init__(self, tree: Tree, paddle: Tree | None = None) -> None:
        self._tree, self._paddle = tree, paddle
        self._api = PythonApi(paddle or tree)
        self._modules: dict[str, Module] = {}
        self._by_stem: dict[str, list[str]] = defaultdict(list)
        self._quoting: dict[bytes, list[str]] = defaultdict(list)
        self._importing: dict[bytes, list[str]] = defaultdict(list)
        paths = (path for root in _ROOTS for path in tree.files(root) if _TEST_FOLDER.search(path))
        self._files = sources_in(tree, paths)
        for path, data in self._files.items():
            self._index(path, data)

    def of(self, op_types: Iterable[str], folders: tuple[str, ...] = ("",)) -> list[str]:
        """The test files in `folders` of operators with these names, the least nested first.

        An operator's test also covers its gradient. A file's name counts only if it sets no
        `op_type` and no file beside it does so for the operator: it then tests the Python API.
        """
        names = {re.sub(r"(_double|_triple)?_grad$", "", name) for name in op_types}
        found = {path for name in names for path in self._setting(name)}
        found = {path for path in found if _is_test(path, folders)}
        covered = set(map(os.path.dirname, found))
        named = {path for name in names for path in self._named_after(name)}
        found |= {p for p in named if os.path.dirname(p) not in covered and _is_test(p, folders)}
        if not any(os.path.dirname(path).endswith(USUAL_FOLDERS) for path in found):
            others = [path for path in self._files if _is_test(path, folders)]
            found |= self._calling(names, others)
            found = found or self._of_passes(names, [path for path in others if "pass" in path])
        return sorted(found or self._borrowed(names, folders), key=lambda p: (p.count("/"), p))

    def _borrowed(self, names: Iterable[str], folders: Iterable[str]) -> set[str]:
        """Paddle's own tests, if a backend has their names in a list of tests to run."""
        listed: dict[bool, set[bytes]] = {False: set(), True: set()}
        for path in (path for folder in folders for path in self._tree.files(f"{folder}tests")):
            if path.endswith(".txt"):
                is_excluded = bool(_EXCLUSIONS.search(PurePosixPath(path).name))
                listed[is_excluded].update(_LISTED_TEST.findall(self._tree.read(path)))
        wanted = listed[False] - listed[True]
        tests = self._paddles.of(names, ("test/legacy_test/",)) if wanted and self._paddles else []
        return {f"Paddle/{t}" for t in tests if os.fsencode(PurePosixPath(t).stem) in wanted}

    @cached_property
    def _paddles(self) -> "UnitTests | None":
        return UnitTests(self._paddle) if self._paddle else None

    def _calling(self, names: Iterable[str], paths: Sequence[str]) -> set[str]:
        """The files that use the operator's Python API: those named after it, or using it most."""
        ranks: dict[str, tuple[bool, int]] = {}
        for api in {api for name in names for api in self._api.names(name)}:
            word = api.name.encode()
            for path in (path for path in paths if word in self._files[path]):
                if uses := api.uses_in(self._module(path)):
                    is_named = api.name.lower() in PurePosixPath(path).stem
                    ranks[path] = max(ranks.get(path, (False, 0)), (is_named, uses))
        best = sorted(sorted(ranks), key=ranks.__getitem__, reverse=True)[:_MOST_INDIRECT]
        return {path for path in best if ranks[path][0] == ranks[best[0]][0]}

    def _of_passes(self, names: Iterable[str], paths: Sequence[str]) -> set[str]:
        """A pass's test names the fused operator. A name of one word may mean anything."""
        words = [name.encode() for name in names if "_" in name]
        quoted = re.compile(rb"""["'](?:\w+_op\.)?(?:%s)["']""" % b"|".join(map(re.escape, words)))
        mentioning = (path for path in paths if any(word in self._files[path] for word in words))
        return set(sorted(p for p in mentioning if quoted.search(self._files[p]))[:_MOST_INDIRECT])

    def _index(self, path: str, data: bytes) -> None:
        self._by_stem[PurePosixPath(path).stem].append(path)
        if any(attribute.encode() in data for attribute in _ATTRIBUTES):
            for word in set(_QUOTED_WORD.findall(data)):
                self._quoting[word].append(path)
        imported = b" ".join(text for pattern in _IMPORTED for text in pattern.findall(data))
        for word in set(re.findall(rb"\w+", imported)):
            self._importing[word].append(path)

    def _setting(self, name: str) -> set[str]:
        """The files that set `op_type` to `name`, and those with a class that inherits it."""
        pending = [path for path in self._quoting[name.encode()] if self._sets(path, name)]
        found = set(pending)
        while pending:
            for path in self._importing[os.fsencode(PurePosixPath(pending.pop()).stem)]:
                classes = [] if path in found else self._module(path).classes
                if any(self._tests(path, cls, name, frozenset()) for cls in classes):
                    found.add(path)
                    pending.append(path)
        return found

    def _named_after(self, name: str) -> Iterator[str]:
        for path in self._by_stem[f"test_{name}_op"] + self._by_stem[f"test_{name}"]:
            if not any(map(strings, self._module(path).assigned("op_type"))):
                yield path

    def _sets(self, path: str, name: str, within: Class | None = None) -> bool | None:
        """Whether the file, or one class of it, assigns that name; None if it assigns nothing."""
        module = self._module(path)
        values = [value for each in _ATTRIBUTES for value in module.assigned(each, within)]
        variables = set(filter(None, map(last_name, values)))
        if variables:  # `self.op_type = OP`, or `= op_type` in a function that makes classes
            values += [value for variable in variables for value in module.assigned(variable)]
            values += module.arguments_of_own_functions(name)
        return any(name in strings(value) for value in values) if values else None

    def _tests(self, path: str, cls: Class, name: str, seen: frozenset[tuple[str, Class]]) -> bool:
        own = self._sets(path, name, cls)
        if own is not None or (path, cls) in seen:
            return bool(own)
        bases = (
            found for base in self._module(path).bases(cls) for found in self._find(path, base)
        )
        return any(self._tests(*base, name, seen | {(path, cls)}) for base in bases)

    def _find(self, path: str, dotted: str) -> Iterator[tuple[str, Class]]:
        """The classes that a base's name may stand for in the file `path`."""
        module = self._module(path)
        yield from ((path, cls) for cls in module.classes if cls.name == dotted)
        head, dot, tail = dotted.partition(".")
        full_names = [module.imports.get(head, head) + dot + tail]
        full_names += [star[:-1] + dotted for star in module.imports if star.endswith("*")]
        for *packages, name in (full_name.split(".") for full_name in full_names):
            candidates = self._by_stem[packages[-1]] if packages else []
            others = [other for other in candidates if other != path]
            if nearest := max(others, key=lambda other: _nearness(path, other), default=None):
                yield from ((nearest, c) for c in self._module(nearest).classes if c.name == name)

    def _module(self, path: str) -> Module:
        if path not in self._modules:
            self._modules[path] = Module(self._files[path])
        return self._modules[path]


def _nearness(path: str, other: str) -> tuple[int, int]:
    return len(os.path.commonpath([path, other])), -other.count("/")


def _is_test(path: str, folders: tuple[str, ...]) -> bool:
    return path.startswith(folders) and path.rpartition("/")[2].startswith("test_")
