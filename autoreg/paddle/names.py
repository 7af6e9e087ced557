"""From the name that someone gives to the kernels that it stands for.

In this order, a name is taken for a kernel or an operator, for a legacy op type, and for one of
those with other underscores. Only a blacklist entry is matched more loosely than that.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from posixpath import basename
from types import MappingProxyType

from autoreg.model.errors import UserError
from autoreg.model.plans import Target
from autoreg.paddle.checkout import Checkout
from autoreg.paddle.operators.spelling import misspelt, nearest, squeezed

_NO_ALIASES: Mapping[str, str] = MappingProxyType({})


def resolve(checkout: Checkout, name: str, aliases: Mapping[str, str] = _NO_ALIASES) -> Target:
    """The kernels behind a name in any letter case, and the blacklist entries that mean them.

    A blacklist entry with neither kernels nor operators is dead. Any other name that leads to no
    kernel is a UserError.
    """
    names = _names(checkout)
    aliases = {old.lower(): new for old, new in aliases.items()}
    name = names.entries.get(name.strip().lower(), name.strip())
    match = names.match(name, aliases)
    if not match.kernels and (meant := aliases.get(name.lower())) is not None:
        raise UserError(f"alias of '{name}': {names.complaint(meant, match)}")
    if not match.kernels and name not in names.entries.values():
        raise UserError(names.complaint(name, match))
    listed = names.listed(name, match, aliases)
    return Target(match.name, match.kernels, match.operators, tuple(listed), _guess(match, listed))


def is_known(checkout: Checkout, name: str) -> bool:
    """Whether a kernel, an operator or a blacklist entry has this name, letter case aside."""
    names, folded = _names(checkout), name.strip().lower()
    return folded in names.entries or folded in names.everything or folded in checkout.fluid_names()


@dataclass(frozen=True, slots=True)
class _Match:
    """`how` says how an inexact name was matched, and `loose` that its letters differ too."""

    name: str
    kernels: tuple[str, ...] = ()
    operators: tuple[str, ...] = ()
    how: str | None = None
    loose: bool = False


def _guess(match: _Match, listed: Mapping[str, _Match]) -> str | None:
    """How the name was matched or, for an exact name, the only blacklist entries that mean it."""
    if match.how or not all(entry.loose for entry in listed.values()):
        return match.how
    return next((entry.how for entry in listed.values()), None)


class _Names:
    """The names of one checkout. Listing every kernel is slow, so that is the last resort."""

    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        self._links = checkout.operators
        blacklist = checkout.blacklist
        self.entries = _folded(blacklist.entries) if blacklist else {}
        self._matches: dict[str, _Match] = {}

    @cached_property
    def operators(self) -> dict[str, str]:
        return _folded(self._links.names())

    @cached_property
    def everything(self) -> dict[str, str]:
        return _folded([*sorted(self._checkout.kernel_names()), *self._links.names()])

    def match(self, name: str, aliases: Mapping[str, str]) -> _Match:
        if name.lower() in aliases:
            return replace(self.match(aliases[name.lower()].strip(), {}), name=name)
        if name not in self._matches:
            self._matches[name] = self._search(name)
        return self._matches[name]

    def listed(self, name: str, match: _Match, aliases: Mapping[str, str]) -> dict[str, _Match]:
        """The blacklist entries that stand for none but the kernels of `match`."""
        spellings = [*match.kernels, *match.operators]
        spellings += [old for op in match.operators for old in self._links.legacy_names(op)]
        near = [
            self.match(entry, aliases)
            for folded, entry in self.entries.items()
            if entry == name
            or folded in aliases
            or misspelt(entry, spellings)
            or not set(_stems(folded)).isdisjoint(spellings)
        ]
        return {
            entry.name: entry
            for entry in near
            if entry.name == name or (entry.kernels and set(entry.kernels) <= set(match.kernels))
        }

    def complaint(self, name: str, match: _Match) -> str:
        for dead, why in self._checkout.dead_registrations([name.lower()])[:1]:
            return f"'{name}' is registered at {dead.location}, but {why}"
        if match.operators:
            return f"the operator '{name}' has no kernel registered in this tree"
        known = self._checkout.kernel_names() if self._checkout.is_plugin else self.everything
        near = nearest(name, [*sorted(known), *self.entries.values()])
        message = f"no kernel or operator is named '{name}'"
        message += f"; the nearest names are {', '.join(near)}" if near else ""
        if self._checkout.is_plugin and self._checkout.paddle is None:
            message += " (operator names need --paddle DIR)"
        return message

    def _search(self, name: str) -> _Match:
        folded = name.lower()
        spelled = self.entries.get(folded, folded)
        exact = self._exact(folded)
        if exact.kernels:
            return replace(exact, name=spelled)
        found = self._alike(spelled, self.operators) or self._alike(spelled, self.everything)
        if found is None:
            exact = self._exact(folded, fluid=True)
            if folded in self.entries and not exact.kernels and not exact.operators:
                found = self._loosely(spelled)
        return found or replace(exact, name=spelled if exact.kernels else name)

    def _exact(self, name: str, fluid: bool = False) -> _Match:
        """An operator's present name wins over a legacy one: `sum` once meant `add_n`.

        Fluid and struct kernels, which have no output definitions, count only with `fluid`.
        """
        stem = name.removesuffix("_") if name.removesuffix("_") in self.operators else name
        for operator in dict.fromkeys([stem, self._links.name_of(stem)]):
            runs = self._links.kernels_of(operator)
            wanted = dict.fromkeys([name, operator, *runs])
            registered = {
                found.kernel
                for found in self._checkout.registrations(wanted)
                if fluid or found.form.has_outputs
            }
            if kernels := tuple(kernel for kernel in wanted if kernel in registered):
                return _Match(name, kernels, (operator,) if runs else self._owners(kernels))
        return _Match(name, operators=(stem,) if stem in self.operators else ())

    def _owners(self, kernels: Iterable[str]) -> tuple[str, ...]:
        names = (op.name for kernel in kernels for op in self._links.for_kernel(kernel))
        return tuple(dict.fromkeys(names))

    def _alike(self, name: str, known: Mapping[str, str]) -> _Match | None:
        word = squeezed(name)
        found = self._only(other for other in known.values() if squeezed(other) == word)
        if found is None:
            return None
        if found.name.lower() == name.lower():
            return found
        how = f"`{name}` names no PHI kernel; ignoring underscores, it is taken for `{found.name}`"
        return replace(found, name=name, how=how)

    def _loosely(self, entry: str) -> _Match | None:
        """A misspelt name (`numl`), or the name of a helper of a kernel (`sort_flattened`)."""
        if near := misspelt(entry, self.everything.values()):
            found, reason = self._only(near), "the only name that is spelled almost the same"
        else:
            found, reason = self._by_helper(entry), "whose code has a function of that name"
        if found is None:
            return None
        how = f"the blacklist's `{entry}` names nothing, and is guessed to mean `{found.name}`"
        return replace(found, name=entry, how=f"{how}, {reason}", loose=True)

    def _by_helper(self, entry: str) -> _Match | None:
        stem = next((stem for stem in _stems(entry.lower()) if stem in self.everything), None)
        if stem is None:
            return None
        function = squeezed(entry).encode()
        files = (path for path in self._checkout.sources() if basename(path).startswith(stem))
        texts = (self._checkout.tree.read(path).lower() for path in files)
        is_called = any(function + b"(" in text or function + b"<" in text for text in texts)
        return self._only([stem]) if is_called else None

    def _only(self, names: Iterable[str]) -> _Match | None:
        """What `names` stand for, if those of them that have kernels all mean the same ones."""
        found = [match for match in map(self._exact, names) if match.kernels]
        return found[0] if len({frozenset(match.kernels) for match in found}) == 1 else None


@lru_cache(maxsize=1)
def _names(checkout: Checkout) -> _Names:
    return _Names(checkout)


def _folded(names: Iterable[str]) -> dict[str, str]:
    return {name.lower(): name for name in names}


def _stems(name: str) -> list[str]:
    """`a_b` and `a` for `a_b_c`."""
    return [name[:end] for end in range(len(name) - 1, 0, -1) if name[end] == "_"]
