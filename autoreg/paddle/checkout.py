"""A checkout of Paddle or of a plugin, and what it declares."""

from __future__ import annotations

import copy
import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from autoreg.cxx import lexer
from autoreg.model import dtypes
from autoreg.model.edits import Change, Edit
from autoreg.model.errors import UserError
from autoreg.model.registrations import Registration
from autoreg.paddle.executor.blacklist import Blacklist, find_blacklist, read_blacklist
from autoreg.paddle.kernels import layout
from autoreg.paddle.kernels.layout import find_root
from autoreg.paddle.kernels.registry import Registry
from autoreg.paddle.kernels.units import Units
from autoreg.paddle.plugins import submodule
from autoreg.paddle.plugins.backends import Backends
from autoreg.paddle.readers import Readers
from autoreg.source.tree import Overlay, Tree

if TYPE_CHECKING:
    from autoreg.paddle.operators.links import Operators

__all__ = ["Checkout", "find_root"]

DATA_TYPE_HEADER = "paddle/phi/common/data_type.h"
_DATA_TYPE = re.compile(r"enum\s+class\s+(?:\w+\s+)?DataType\b[^{;]*\{([^}]*)")
_NEVER_REGISTERED = ("uint16", "uint32", "uint64")


class Checkout:
    """`paddle` supplies a plugin with Paddle's own code: a checkout, or an installed wheel.

    By default it is the plugin's submodule. `notes` tell the user what is amiss with that.
    """

    def __init__(self, tree: Tree, paddle: Tree | None = None) -> None:
        self.tree = tree
        own = layout.paddle_sources(tree)
        self.is_plugin = not own
        self._sources = own or layout.plugin_sources(tree)
        if not self._sources:
            raise UserError(f"{tree.root} is not a checkout of Paddle or of a Paddle plugin")
        supplied = submodule.named_paddle(paddle) if paddle else submodule.Supplied(None)
        if self.is_plugin and not paddle:
            supplied = submodule.submodule_paddle(tree)
        self.paddle, self.notes = supplied.paddle, supplied.notes
        self.backends = Backends(tree, self.paddle, self._sources) if self.is_plugin else None
        self.units = Units(tree, self.include_roots)
        self.registry = Registry(self.units, self._sources, self.all_dtypes, self.backends)

    @cached_property
    def upstream(self) -> Checkout | None:
        """A plugin's Paddle, as a checkout of its own."""
        return Checkout(self.paddle) if self.is_plugin and self.paddle else None

    @cached_property
    def has_only_headers(self) -> bool:
        """Whether a plugin's Paddle is an installed wheel."""
        paths = self.paddle.files("paddle/phi") if self.is_plugin and self.paddle else ()
        return bool(paths) and not any(path.endswith((".cc", ".cu", ".yaml")) for path in paths)

    def is_paddles(self, path: str) -> bool:
        """Whether a path that the analysis of a plugin gives is in Paddle's tree, not its own."""
        return self.is_plugin and self.paddle is not None and not self.tree.exists(path)

    def is_tracked(self, path: str) -> bool:
        tree = self.paddle if self.paddle and self.is_paddles(path) else self.tree
        return tree.is_tracked(path)

    def sources(self) -> Sequence[str]:
        """The C++ files that can hold kernels. Tests aren't among them."""
        return self._sources

    def cmake_files(self) -> list[str]:
        """Those of a plugin, which say how its backends are built."""
        paths = self.tree.files("") if self.is_plugin else ()
        return [path for path in paths if path.endswith(("CMakeLists.txt", ".cmake"))]

    def include_roots(self, path: str) -> tuple[str, ...]:
        """The folders that an `#include` in `path` is resolved against; "" is the root."""
        if self.backends is None or path.startswith("paddle/"):
            return ("",)
        return self.backends.holding(path).include_roots

    def registrations_in(self, path: str) -> tuple[Registration, ...]:
        return self.registry.in_file(self.tree.canonical(path))

    def registrations(self, kernels: Iterable[str] | None = None) -> list[Registration]:
        """Those of `kernels`, or all. Fluid kernels appear only for names with no PHI kernel."""
        return self.registry.find(None if kernels is None else set(kernels))

    def dead_registrations(
        self, kernels: Iterable[str] | None = None
    ) -> list[tuple[Registration, str]]:
        """Those that a plugin spells and its builds don't make, each with the reason."""
        return (
            self.registry.dead(None if kernels is None else set(kernels)) if self.backends else []
        )

    def sharing(self, registration: Registration) -> list[Registration]:
        """The registrations that an edit of this one's block would change, itself included."""
        return self.registry.sharing(registration)

    def written_out(self, registration: Registration) -> Edit | None:
        """The edit that expands the wrapper which registers this by one level, if it can be."""
        if registration.wrapper is None:
            return None
        use = registration.wrapper.use
        return self.registry.scanner(use.file).written_out(use)

    def kernel_names(self) -> frozenset[str]:
        """The names of the PHI kernels."""
        return self.registry.names

    def fluid_names(self) -> frozenset[str]:
        """The names that only `REGISTER_OP_*_KERNEL` registers."""
        return self.registry.fluid_names

    def all_dtypes(self, kernel: str) -> tuple[dtypes.DType, ...]:
        """What `ALL_DTYPE` stands for: the registry skips some members of `DataType`."""
        skipped = _NEVER_REGISTERED + (() if kernel.startswith("strings_") else ("pstring",))
        return tuple(dtype for dtype in self._data_types if dtype not in skipped)

    @cached_property
    def blacklist(self) -> Blacklist | None:
        return None if self.is_plugin else find_blacklist(self.tree, self._sources)

    @cached_property
    def operators(self) -> Operators:
        from autoreg.paddle.operators.links import Operators

        return Operators(self.paddle or self.tree)

    @cached_property
    def readers(self) -> Readers:
        return Readers(self.paddle or self.tree, self.operators)

    def edited(self, changes: Iterable[Change]) -> Checkout:
        """This checkout as it would be after `changes` to its files."""
        contents = {self.tree.canonical(change.file): change.after for change in changes}
        other = copy.copy(self)
        other.tree = Overlay(self.tree, contents)
        units = other.units = Units(other.tree, self.include_roots)
        other.registry = Registry(
            units, self._sources, self.all_dtypes, self.backends, self.registry, contents
        )
        if any(_describes_operators(path) for path in contents):
            vars(other).pop("operators", None)
            vars(other).pop("readers", None)
        listed = vars(self).get("blacklist")
        if listed and listed.file in contents:
            other.blacklist = read_blacklist(listed.file, contents[listed.file])
        return other

    @cached_property
    def _data_types(self) -> tuple[dtypes.DType, ...]:
        tree = self.paddle or self.tree
        if tree.exists(DATA_TYPE_HEADER):
            enum = _DATA_TYPE.search(
                lexer.blank_comments(lexer.decode(tree.read(DATA_TYPE_HEADER)))
            )
            members = {
                dtypes.from_enum(word) for word in lexer.WORD.findall(enum[1] if enum else "")
            }
            if found := tuple(dtype for dtype in dtypes.ALL_DTYPES if dtype in members):
                return found
        return tuple(dtype for dtype in dtypes.ALL_DTYPES if not dtype.startswith("float8"))


def _describes_operators(path: str) -> bool:
    return path.endswith((".yaml", "_sig.cc")) or path.startswith("paddle/fluid/operators/")
