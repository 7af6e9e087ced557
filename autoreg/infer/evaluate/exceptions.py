"""Throwing and catching. Outside all `try` blocks, a path that throws just ends."""

import re
from collections.abc import Sequence
from typing import NoReturn

from autoreg.cxx import syntax
from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.terms import NO_DEPS, Deps, Predicate, Term, Value
from autoreg.infer.domain.values import Argument, Instance, Pack
from autoreg.infer.evaluate import conversions, lifetimes, variables
from autoreg.infer.resolve import names, static_types, type_algebra
from autoreg.infer.runtime.frames import THROW
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.signals import PathEnds

_TRIED = "tried"
_STANDARD = re.compile(r"exception|\w+_error|invalid_argument|out_of_range|bad_\w+|EnforceNotMet")


def throw(m: Machine, thrown: Argument | None = None) -> NoReturn:
    """Without `thrown`, it is an exception of Paddle's or of the standard library's."""
    catching = [at for at, frame in enumerate(m.frames) if THROW in frame.exits]
    if not catching:
        raise PathEnds
    target = m.frames[catching[-1]]
    if thrown:
        thrown = thrown._replace(value=conversions.copied(m, thrown), cell=None)
    for frame in reversed(m.frames[catching[-1] :]):
        lifetimes.unwind(m, frame, target.exits[THROW].depth if frame is target else 0)
    m.leave(THROW, Pack((thrown,)), target)


def may_throw(m: Machine, deps: Deps = NO_DEPS) -> None:
    if m.frame.is_trying:
        require(m, m.conditions.describe(terms.opaque(deps), "whether this call throws", m.place))


def require(m: Machine, condition: Predicate) -> None:
    """Go on where the condition holds, and throw where it doesn't."""
    if m.frame.is_trying:
        m.branch(condition, lambda: None, lambda: throw(m))
    else:
        m.assume(condition)


def run_try(m: Machine, form: syntax.Try) -> None:
    def attempt() -> None:
        m.evaluator.execute(m, form.body)
        m.leave(_TRIED)

    def handle(thrown: Value) -> None:
        assert type(thrown) is Pack
        _handle(m, form.handlers, thrown.items[0] if type(thrown.items[0]) is Argument else None)

    m.catching(_TRIED, lambda: m.each(m.catching(THROW, attempt), handle))


def _handle(m: Machine, handlers: Sequence[syntax.Handler], thrown: Argument | None) -> None:
    if not handlers:
        throw(m, thrown)
    handler = handlers[0]

    def run() -> None:
        if handler.caught:
            given = thrown or Argument(terms.opaque())
            m.scope.names |= variables.bind_parameters(m, (handler.caught,), [given])
        m.evaluator.execute(m, handler.body)

    condition = _catches(m, handler, thrown)
    if type(condition) is Term:
        m.conditions.describe(condition, "catch (...)", handler.place)
    m.branch(
        condition, lambda: m.within(m.scope.child(), run), lambda: _handle(m, handlers[1:], thrown)
    )


def _catches(m: Machine, handler: syntax.Handler, thrown: Argument | None) -> Predicate:
    if handler.caught is None or handler.caught.type is None:
        return True
    wanted = type_algebra.decayed(names.type_of(m, handler.caught.type))
    if thrown is None:
        return wanted.name == "exception" or (not wanted.dtype and terms.opaque())
    if type(thrown.value) is Instance and wanted.declarations:
        return conversions.is_a(m, thrown.value, wanted)
    actual = static_types.of(m, thrown)
    name = actual.name if actual else getattr(getattr(thrown.node, "callee", None), "word", "")
    if actual and (actual.dtype or wanted.dtype):
        return logic.same_type(type_algebra.decayed(actual), wanted)
    return (
        name == wanted.name
        or (wanted.name == "exception" and bool(_STANDARD.fullmatch(name)))
        or terms.opaque()
    )
