"""Which overloads are left of those that apply. One goes only if another surely beats it."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from autoreg.cxx.heads import Head
from autoreg.cxx.syntax import Part
from autoreg.infer.domain import terms
from autoreg.infer.domain.terms import Predicate
from autoreg.infer.domain.values import Functions
from autoreg.infer.resolve import conversions, names, ordering, templates, type_algebra
from autoreg.infer.runtime.machine import Machine

if TYPE_CHECKING:
    from autoreg.infer.resolve.overloads import Overload


def best(m: Machine, functions: Functions, viable: list[Overload], count: int) -> list[Overload]:
    viable = [each for each in viable if _may_be_instance(m, each, viable, count)]
    left = [
        each
        for each in viable
        if not any(other is not each and _beats(other, each, count, functions) for other in viable)
    ]
    distinct: dict[Hashable, list[Overload]] = {}
    for each in left or viable:
        distinct.setdefault(_signature(each.head), []).append(each)
    left = [
        each
        for alike in distinct.values()
        for each in [one for one in alike if one.declaration.body >= 0] or alike[:1]
    ]
    compiled = names.in_this_build(m, [each.declaration for each in left])
    return [each for each in left if each.declaration in compiled]


@lru_cache(maxsize=20_000)
def _signature(head: Head) -> Hashable:
    """The same for the declarations and the definition of one function."""
    numbers = {each.name: at for at, each in enumerate(head.template)}
    types = tuple(each.type and ordering.shape(each.type, numbers) for each in head.parameters)
    return types, head.const, len(numbers), head.is_specialisation


@lru_cache(maxsize=4096)
def _patterns(head: Head, count: int) -> ordering.Patterns:
    """Its parameters' types, without the `const` and `&` that don't count in ordering."""
    used = (each for at, each in enumerate(head.parameters) if at < count or each.pack)
    kinds = (each.type for each in used if each.type)
    bare = [
        replace(each, const=each.const and each.pointers > 0, reference=False) for each in kinds
    ]
    return ordering.Patterns(bare, head.template)


def _may_be_instance(m: Machine, special: Overload, viable: list[Overload], count: int) -> bool:
    """`template <> void f(int)` is only ever called in place of its template's `f<int>`."""
    if not special.head.is_specialisation:
        return True
    own, verdicts = _patterns(special.head, count), []
    for primary in viable:
        if primary.head.template and ordering.covers(_patterns(primary.head, count), own):
            pattern = Part("", special.head.pattern)
            given = m.within(special.scope, partial(names.template_arguments, m, pattern))
            bound = m.within(
                primary.scope, partial(templates.bound_values, m, primary.head.template)
            )
            pairs = [*zip(given, bound, strict=False)]
            pairs += [(kind, primary.fits[at][0]) for at, (kind, _) in special.fits.items()]
            same: Predicate = True
            for one, other in pairs:
                same = terms.both(same, type_algebra.identical(one, other))
            verdicts.append(m.state.decide(same))
    special.sure = special.sure and (not verdicts or True in verdicts)
    return not verdicts or any(each is not False for each in verdicts)


def _beats(one: Overload, other: Overload, count: int, functions: Functions) -> bool:
    """Whether `one` is the better whenever `other` applies."""
    if not one.sure:
        return False
    is_better = False
    for at, (kind, ours) in one.fits.items():
        other_kind, theirs = other.fits[at]
        if kind and other_kind and type_algebra.identical(kind, other_kind) is True:
            continue
        if ours.worst == conversions.IMPOSSIBLE or ours.worst > theirs.best:
            return False
        if ours.worst < theirs.best:
            is_better = True
        elif ours.binding is not None and theirs.binding is not None:
            if ours.binding > theirs.binding:
                return False
            is_better = is_better or ours.binding < theirs.binding
        elif kind and other_kind and kind.reference and other_kind.reference:
            return False  # which of them binds better isn't known
    return is_better or _wins_a_tie(one, other, count, functions)


def _wins_a_tie(one: Overload, other: Overload, count: int, functions: Functions) -> bool:
    def standing(each: Overload) -> tuple[bool, bool, int, bool]:
        head = each.head
        for_owner = -len(head.templates[0]) if head.owner_pattern and head.templates else 0
        is_plain = not head.template and not (head.is_specialisation and head.owner_pattern is None)
        return (
            is_plain,
            head.is_specialisation,
            for_owner,
            each.declaration not in functions.homes,
        )

    if standing(one) != standing(other):
        return standing(one) > standing(other)
    return _is_more_specialised(one.head, other.head, count)


@lru_cache(maxsize=20_000)
def _is_more_specialised(one: Head, other: Head, count: int) -> bool:
    return ordering.is_more_specialised(_patterns(one, count), _patterns(other, count))
