"""Giving up what code that isn't run may have changed."""

from autoreg.infer.domain import terms
from autoreg.infer.domain.terms import Deps, Value
from autoreg.infer.domain.values import Cell, Instance, Pointer, Vector
from autoreg.infer.runtime import vectors
from autoreg.infer.runtime.machine import Machine


def forget_pointees(m: Machine, values: list[Value], deps: Deps) -> None:
    for value in values:
        target = value.target if type(value) is Pointer else None
        if type(target) is Cell:
            m.write(target, terms.opaque(deps | terms.deps_of([m.read(target)])))
        elif type(target) is Instance and not target.type.is_context:
            for cell in target.fields.values():
                if terms.is_constant(m.read(cell)):
                    m.write(cell, terms.opaque(deps))
        elif type(target) is Vector:
            target.deps |= deps
            vectors.item_of(target)
