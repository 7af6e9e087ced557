"""Name look-up in a translation unit: a file with all that it includes."""

import re
from functools import cached_property, lru_cache
from operator import attrgetter

from autoreg.cxx.files import SourceFile
from autoreg.cxx.lexer import WORD
from autoreg.cxx.outline import Declaration, Kind
from autoreg.cxx.program import DamagedError, Program
from autoreg.model.places import Evidence, Guard

Path = tuple[str, ...]
_FRIEND = re.compile(r"\bfriend\b[^;{}(]{0,200}?(\w+)\s*\([^;{}]*\{")
_MOST_HOPS = 8  # `using` declarations that lead to one another


class Unit:
    def __init__(self, program: Program, file: str) -> None:
        self.program = program
        self.file = file
        self.files = program.closure(file)
        program.index(self.files)
        self._named: dict[str, list[Declaration]] = {}
        self._found: dict[tuple[Path, Path, tuple[Path, ...]], list[Declaration]] = {}

    def named(self, name: str) -> list[Declaration]:
        """Every declaration of `name`, in any namespace. The unit's own come first."""
        if name not in self._named:
            found = [d for d in self.program.declarations.get(name, ()) if d.file in self.files]
            if len(found) > 1:
                found.sort(key=attrgetter("file"))
                own = [each for each in found if each.file == self.file]
                found = own + [each for each in found if each.file != self.file] if own else found
            self._named[name] = found
        return self._named[name]

    def find(
        self, path: Path, namespace: Path, opened: tuple[Path, ...] = (), hops: int = _MOST_HOPS
    ) -> list[Declaration]:
        """What `a::b::name` means inside `namespace`, in a block that has `opened` some others."""
        key = path, namespace, opened
        if key not in self._found:
            candidates = self.named(path[-1]) if hops else []
            found = self._scoped(candidates, path[:-1], namespace, opened) if candidates else []
            self._found[key] = []  # an import that leads back here finds nothing
            self._found[key] = list(
                dict.fromkeys(target for each in found for target in self._followed(each, hops))
            )
        return self._found[key]

    def _followed(self, declaration: Declaration, hops: int) -> list[Declaration]:
        if declaration.kind is not Kind.IMPORT:
            return [declaration]
        return self.find(_target(declaration), declaration.namespace, hops=hops - 1)

    def _scoped(
        self,
        candidates: list[Declaration],
        qualifier: Path,
        namespace: Path,
        opened: tuple[Path, ...],
    ) -> list[Declaration]:
        directives = [(namespace, each) for each in opened]
        directives += [(each.namespace, _target(each)) for each in self.named("")]
        if not qualifier and (found := _unqualified(candidates, namespace, directives)):
            return found
        qualifiers = [qualifier]
        if qualifier:
            aliases = (d for d in self.named(qualifier[0]) if d.kind is Kind.NAMESPACE_ALIAS)
            qualifiers += [_target(alias) + qualifier[1:] for alias in aliases]
        qualifiers += [target + qualifier for _, target in directives]
        for spelled in qualifiers:
            for depth in range(len(namespace), -1, -1):
                wanted = namespace[:depth] + spelled
                if found := [each for each in candidates if each.namespace == wanted]:
                    return found
        # `using namespace phi;` inside `namespace paddle` makes `paddle::funcs::f` a name too.
        reopened = {
            _target(directive) + qualifier[len(directive.namespace) :]
            for directive in self.named("")
            if directive.namespace and qualifier[: len(directive.namespace)] == directive.namespace
        }
        return [each for each in candidates if each.namespace in reopened]

    def has_friend(self, name: str) -> bool:
        """Whether some class may define a friend function of this name."""
        return any(name in _friends(self.program.files[path]) for path in self._with_friends)

    @cached_property
    def _with_friends(self) -> list[str]:
        return [path for path in self.files if _friends(self.program.files[path])]

    @cached_property
    def include_guards(self) -> dict[str, tuple[Guard, ...]]:
        """For each file, the fewest conditions under which it is included."""
        found: dict[str, tuple[Guard, ...]] = {}
        by_count: list[list[tuple[str, tuple[Guard, ...]]]] = [[(self.file, ())]]
        for pending in by_count:
            while pending:
                path, guards = pending.pop()
                if path in found:
                    continue
                found[path] = guards
                for included, more in self.program.includes(path):
                    if included not in found:
                        count = len(guards) + len(more)
                        while count >= len(by_count):
                            by_count.append([])
                        by_count[count].append((included, guards + more))
        return found

    @cached_property
    def problems(self) -> list[Evidence]:
        """Why declarations may be missing."""
        return self.program.problems(self.files)

    @cached_property
    def _damaged(self) -> list[SourceFile]:
        files = self.program.files
        return [files[path] for path in sorted(p for p in self.files if files[p].problem)]

    def check_complete(self, name: str) -> None:
        """Raise DamagedError if a file that can't be trusted may hold a declaration of `name`."""
        for file in self._damaged:
            if file.problem and re.search(rb"\b%b\b" % re.escape(name.encode()), file.data):
                raise DamagedError(file.problem)

    def namespace_at(self, offset: int) -> Path:
        """The namespace of the declaration or macro call at an offset of the unit's own file."""
        declarations = self.program.file(self.file).declarations
        return next((each.namespace for each in declarations if each.end > offset), ())


def _unqualified(
    candidates: list[Declaration], namespace: Path, directives: list[tuple[Path, Path]]
) -> list[Declaration]:
    """The innermost. What `using namespace` brings in stands where its home and ours part ways.

    `directives` has each one's own namespace, and the name that it gives.
    """
    brought = {
        place[:depth] + target: place
        for place, target in directives
        if namespace[: len(place)] == place
        for depth in range(len(place) + 1)
    }

    def depth_of(home: Path) -> int:
        if namespace[: len(home)] == home:
            return len(home)
        if home not in brought:
            return -1
        return next(at for at in range(len(home), -1, -1) if home[:at] == brought[home][:at])

    deepest = max(depth_of(each.namespace) for each in candidates)
    return [each for each in candidates if depth_of(each.namespace) == deepest >= 0]


@lru_cache(maxsize=20_000)
def _friends(file: SourceFile) -> frozenset[str]:
    text = file.buffer.text
    return frozenset(_FRIEND.findall(text) if "friend" in text else ())


@lru_cache(maxsize=4096)
def _target(declaration: Declaration) -> Path:
    """The name after `using`, `using namespace` or `namespace alias =`."""
    text = declaration.buffer.text[declaration.start : declaration.end]
    return tuple(WORD.findall(re.split(r"=|\bnamespace\b|\busing\b", text)[-1]))
