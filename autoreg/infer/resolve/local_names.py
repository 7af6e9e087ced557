"""What a name means that a function binds itself: by an alias, an import or a parameter."""

from dataclasses import replace

from autoreg.cxx.conditions import UndecidedError
from autoreg.cxx.syntax import Name, Part
from autoreg.infer.domain import terms
from autoreg.infer.domain.scopes import LocalAlias, OwnMethod, PerBuild
from autoreg.infer.domain.terms import Value
from autoreg.infer.domain.values import Functions, Type, unknown_type
from autoreg.infer.resolve import names
from autoreg.infer.runtime.machine import Machine


def start(m: Machine, name: Name) -> tuple[Value, int]:
    """The meaning of a name's first parts, and their count."""
    first = name.parts[0]
    bound = m.scope.names[first.word]
    if isinstance(bound, Name):  # a namespace alias
        whole = Name(bound.parts + name.parts[1:], name.word)
        return names.resolve_whole(m, whole), len(name.parts)
    if isinstance(bound, LocalAlias) and _imported(bound, first.word):
        return _import(m, bound, name), len(name.parts)
    assert type(bound) is not OwnMethod
    return _local(m, bound, first), 1


def _local(m: Machine, bound: "Value | LocalAlias | PerBuild", part: Part) -> Value:
    if isinstance(bound, PerBuild):
        if m.build.forks:
            raise UndecidedError(bound.guard)
        return unknown_type(f"`{part.word}` depends on `#if {bound.guard}`", m.place)
    if isinstance(bound, LocalAlias):
        bound = bound.meanings.get(m.state.dtypes) or _evaluated(m, bound)
    if part.arguments is not None and type(bound) is Type:
        if bound.declarations and bound.outer:
            return names.meaning(m, list(bound.declarations), part, bound.outer)
        return replace(bound, arguments=names.template_arguments(m, part))
    if part.arguments is not None and type(bound) is Functions:
        return replace(bound, explicit=names.template_arguments(m, part))
    return bound


def _evaluated(m: Machine, alias: LocalAlias) -> Value:
    """An alias means the same on every path, unless it is made of types that rest on something."""
    doubts = m.deduction.doubts
    value = m.within(alias.scope, lambda: names.template_argument(m, alias.type))
    is_sure = (
        type(value) is Type and m.deduction.doubts == doubts and "decltype" not in alias.type.text
    )
    if is_sure and not terms.deps_of([value, *alias.scope.names.values()]):
        alias.meanings[m.state.dtypes] = value
    return value


def _imported(alias: LocalAlias, word: str) -> Name | None:
    """The `a::word` of `using a::word;`."""
    name = alias.type.base
    is_import = isinstance(name, Name) and name.word == word and not alias.type.text
    return name if is_import and isinstance(name, Name) else None


def _import(m: Machine, alias: LocalAlias, name: Name) -> Value:
    """A name that starts with an imported one. Functions that one block imports are overloads."""
    first, source = name.parts[0], _imported(alias, name.parts[0].word)
    assert source is not None
    whole = Name(source.parts[:-1] + name.parts, name.word, source.rooted)
    found = names.resolve_whole(m, whole if len(source.parts) > 1 else replace(whole, rooted=True))
    earlier = alias.scope.names.get(first.word)
    if (
        type(found) is Functions
        and isinstance(earlier, LocalAlias)
        and _imported(earlier, first.word)
        and earlier.block is alias.block
    ):
        others = _import(m, earlier, name)
        if type(others) is Functions:
            return replace(found, declarations=[*others.declarations, *found.declarations])
    return found
