"""Calls that are skipped: the marks that they leave, and making one later after all."""

from dataclasses import replace
from functools import partial
from typing import Protocol

from autoreg.cxx import syntax
from autoreg.cxx.heads import Head
from autoreg.cxx.outline import Declaration, Kind
from autoreg.cxx.syntax import Parameter
from autoreg.infer.domain import terms
from autoreg.infer.domain.terms import Deps, Term, Value
from autoreg.infer.domain.values import (
    Argument,
    Cell,
    Pointer,
    Tensor,
    Vector,
    is_context,
    is_object,
    is_scalar,
    readonly,
)
from autoreg.infer.resolve import basic_types
from autoreg.infer.runtime import forgetting, reachability
from autoreg.infer.runtime.call_sites import CallSite
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.shortcuts import relevance


class Callee(Protocol):
    @property
    def declaration(self) -> Declaration: ...

    @property
    def head(self) -> Head: ...


def defer(m: Machine, site: CallSite, this: Value = None, callee: Callee | None = None) -> Value:
    """Skip a call. Whatever it might change or return is marked as resting on it."""
    result = unknown_effects(m, site, frozenset([site.node]), this, callee)
    m.defer(result, site)
    return result


def unknown_effects(
    m: Machine,
    site: CallSite,
    mark: Deps,
    this: Value = None,
    callee: Callee | None = None,
) -> Term:
    deps = terms.deps_of((*site.values, this)) | mark
    if callee:
        given, files = (
            as_received(m, site.arguments, callee.head.parameters),
            [callee.declaration.file],
        )
    else:
        declared = _declarations(m, site)
        given = [
            each.cell if each.cell and _may_assign(m, each, at, declared) else each.value
            for at, each in enumerate(site.arguments)
        ]
        files = [m.place.file, *(each.file for each in declared[:1])]
    given = [each for each in (*given, this) if not is_scalar(each)]
    if not given:
        return terms.opaque(deps)
    has_locals = any(
        each.role == "local" and each.readonly for each in reachability.tensors(m, given)
    )
    found = reachability.changeable(
        m, given, has_locals and any(relevance.casts_const_away(m, each) for each in files)
    )
    why = m.evidence(f"passed to `{site.word}`")
    if m.focus.thorough:
        reach = forgetting.forget_each(m, found, why, deps, mark)
        result = callee and callee.head.type
        is_number = result and not result.reference and forgetting.holds_only_numbers(result)
        return terms.opaque(deps, None, None if is_number else reach)
    for each in found:  # cheaper than noting what may lead to them from now on
        forgetting.abandon_one(m, each, why, mark)
    return terms.opaque(deps)


def as_received(
    m: Machine, arguments: list[Argument], parameters: tuple[Parameter, ...]
) -> list[Value]:
    """Each argument as the callee has it: a place where it may assign, or as const."""
    received: list[Value] = []
    for at, (value, cell, *_) in enumerate(arguments):
        kind = parameters[min(at, len(parameters) - 1)].type if parameters else None
        if kind and terms.reach_of(value) and _takes_only_numbers(kind):
            received.append(terms.opaque(terms.deps_of([value])))
        elif kind is None or not (
            kind.reference or kind.pointers or basic_types.is_type(kind.word)
        ):
            received.append(
                value
                if kind is None
                or kind.const
                or is_object(value)
                or not _may_name_a_reference(m, kind)
                else cell or value
            )
        elif kind.reference and not kind.const:
            received.append(cell or value)
        elif type(value) is Vector and not kind.pointers:
            received.append(Cell(value, const=True))
        elif type(value) is Tensor and not kind.reference and kind.word != "MetaTensor":
            received.append(
                replace(
                    value.view(readonly=True), role="input" if value.role == "input" else "copy"
                )
            )
        else:
            is_const_pointer = type(value) is Pointer and not kind.pointers and not value.optional
            received.append(readonly(value) if kind.const and not is_const_pointer else value)
    return received


def _takes_only_numbers(kind: syntax.TypeName) -> bool:
    return (kind.const or not kind.reference) and forgetting.holds_only_numbers(kind)


def _may_name_a_reference(m: Machine, kind: syntax.TypeName) -> bool:
    aliases = (each for each in m.scope.unit.named(kind.word) if each.kind is Kind.ALIAS)
    return "typename" in kind.text or any("&" in each.mentions.text for each in aliases)


def _declarations(m: Machine, site: CallSite) -> list[Declaration]:
    """All the functions that a plain name may stand for; none if it may be anything else."""
    is_plain = isinstance(site.node.callee, syntax.Name) and site.word not in m.scope.names
    found = m.scope.unit.named(site.word) if is_plain else []
    return found if all(each.kind is Kind.FUNCTION for each in found) else []


def _may_assign(m: Machine, argument: Argument, at: int, declared: list[Declaration]) -> bool:
    assert argument.cell is not None
    if argument.cell.const or is_object(argument.value) or not declared:
        return True  # the cell tells
    for each in declared:
        if "&" in each.buffer.text[each.start : each.body if each.body >= 0 else each.end]:
            parameters = m.program.head(each, m.build).parameters
            if any(one.is_writable for one in parameters[at : at + 1] or parameters[-1:]):
                return True
    return False


def caught_up(m: Machine, site: CallSite, owner: Argument) -> Argument:
    """Make the skipped call that gave an object, now that one of its methods is given a tensor."""
    if type(owner.value) is not Term or owner.value not in m.deferred:
        return owner
    earlier, scope, build = m.deferred[owner.value]
    is_fresh = getattr(site.node.callee, "owner", None) is earlier.node
    is_timeless = (
        isinstance(earlier.node.callee, syntax.Name)
        and scope.names.get(earlier.word) is None
        and all(map(is_context, earlier.values))
    )
    if not (is_fresh and not earlier.values) and not is_timeless:
        return owner
    if not any(map(m.tracks, reachability.tensors(m, site.values))):
        return owner
    make_call = partial(m.evaluator.needed_call, m, earlier.node)
    value = m.built_as(build, lambda: m.within(scope, make_call))
    m.move_to(site.node.place)
    if owner.cell:
        m.write(owner.cell, value)
    return owner._replace(value=value)
