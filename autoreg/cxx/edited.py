"""A codebase with a few files edited, which leaves the work on all others to the unedited one."""

from collections.abc import Callable, Collection
from functools import partial
from typing import TypeVar

from autoreg.cxx.conditions import Build
from autoreg.cxx.files import SourceFile
from autoreg.cxx.linker import Linker
from autoreg.cxx.outline import Declaration
from autoreg.cxx.program import Program, Sources
from autoreg.model.places import Evidence, Guard

_Result = TypeVar("_Result")
_ForBuild = Callable[[Declaration, Build], _Result]


class EditedProgram(Program):
    """`known` may give an edited file that was masked already."""

    def __init__(
        self, sources: Sources, base: Program, known: Callable[[str], SourceFile | None]
    ) -> None:
        super().__init__(sources, base.dialect, known, base.predefined)
        self.base = base
        self.head = partial(self._read, base.head, self.head)
        self.body = partial(self._read, base.body, self.body)
        self.members = partial(self._read, base.members, self.members)
        self._alike: dict[str, bool] = {}
        self._edited: set[str] = set()

    def _open(self, path: str) -> SourceFile:
        file = self.base.file(path)
        if file.data == self.sources.read(path):
            return file
        self._edited.add(path)
        return super()._open(path)

    def includes(self, path: str) -> list[tuple[str, tuple[Guard, ...]]]:
        is_same = self.file(path) is self.base.file(path)
        return self.base.includes(path) if is_same else super().includes(path)

    def declared_in(self, path: str) -> tuple[list[Declaration], Evidence | None]:
        return self.base.declared_in(path) if self._is_alike(path) else super().declared_in(path)

    def _read(
        self,
        base: _ForBuild[_Result],
        own: _ForBuild[_Result],
        declaration: Declaration,
        build: Build,
    ) -> _Result:
        return (base if self._is_alike(declaration.file) else own)(declaration, build)

    def _is_alike(self, path: str) -> bool:
        """Whether a file is the same text, and sees the same macros."""
        if path not in self._alike:
            edited = self.closure(path) & self._edited
            self._alike[path] = path not in edited and not any(map(self._alters_macros, edited))
        return self._alike[path]

    def _alters_macros(self, path: str) -> bool:
        found = (each.file(path).buffer.directives.macros for each in (self, self.base))
        return any(found) or self.includes(path) != self.base.includes(path)


class EditedLinker(Linker):
    """Searches only the `edited` files itself."""

    def __init__(self, base: Linker, read: Callable[[str], bytes], edited: Collection[str]) -> None:
        super().__init__(lambda: [path for path in base.paths if path in edited], read)
        self._base, self._edited = base, edited

    def search(self, query: str) -> list[str]:
        kept = (path for path in self._base.search(query) if path not in self._edited)
        return sorted([*kept, *super().search(query)])
