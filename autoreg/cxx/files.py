"""One C++ file, read as far as it can be without looking at any other."""

import re
from functools import cached_property

from autoreg.cxx import limits
from autoreg.cxx.buffer import Buffer
from autoreg.cxx.directives import scan
from autoreg.cxx.lexer import blank_literals, decode
from autoreg.cxx.outline import Declaration, OutlineError, Outliner, structure
from autoreg.model.places import Evidence, Location

_CONFLICT = re.compile(r"^(?:<{7}|>{7})(?: |\r?$)", re.MULTILINE)


class SourceFile:
    """`problem` is set for a file that can't be trusted. It is known once it is outlined."""

    def __init__(self, path: str, data: bytes) -> None:
        self.path = path
        self.data = data
        self.problem: Evidence | None = None
        too_large = len(data) > limits.FILE_BYTES
        text = "" if too_large else blank_literals(decode(data))
        self.buffer = Buffer(text, Location(path, 1), scan(text, path))
        if too_large:
            self._damage(0, f"is larger than the limit of {limits.FILE_BYTES:,} bytes")
        elif ("<<<<<<<" in text or ">>>>>>>" in text) and (marker := _CONFLICT.search(text)):
            self._damage(marker.start(), "has merge-conflict markers")
        elif (offset := self.buffer.directives.too_deep) is not None:
            self._damage(offset, f"nests more than {limits.NESTING} `#if` conditions")
        elif not self.buffer.directives.closed:
            self._damage(len(text), "has an `#if` without its `#endif`; it may be truncated")

    def _damage(self, offset: int, reason: str) -> None:
        self.problem = self.problem or Evidence(self.buffer.place(offset), f"the file {reason}")

    @cached_property
    def structure(self) -> str:
        return structure(self.buffer)

    @cached_property
    def declarations(self) -> list[Declaration]:
        outliner = Outliner(self.buffer, self.structure, self.path)
        try:
            outliner.read(0, len(self.structure), ())
        except OutlineError as error:
            self._damage(error.offset, str(error))
        return outliner.found
