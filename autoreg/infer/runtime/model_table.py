"""The models, by the C++ names that they stand for. The modules of `infer.models` fill it."""

import re
from collections.abc import Callable, Iterable
from enum import Enum
from functools import cache
from typing import Literal, NamedTuple, TypeAlias, TypeVar

from autoreg.cxx import syntax
from autoreg.infer.domain.terms import Value
from autoreg.infer.domain.values import Argument, Tensor, Type
from autoreg.infer.runtime.call_sites import CallSite
from autoreg.infer.runtime.machine import Machine


class Declined(Enum):
    DECLINED = 0


DECLINED: Literal[Declined.DECLINED] = Declined.DECLINED  # a model's answer to a mere namesake
Modelled: TypeAlias = "Value | Declined"
FunctionModel = Callable[[Machine, CallSite], Modelled]
TensorMethodModel = Callable[[Machine, CallSite, Tensor], Value]
ContextMethodModel = Callable[[Machine, CallSite, Value], Value]
MethodModel = Callable[[Machine, CallSite, Argument], Modelled]
ConstructorModel = Callable[[Machine, Type, list[Argument], bool], Modelled]  # the last: braced
MacroModel = Callable[[Machine, syntax.Call], Value]
StandIn = Callable[[Machine, list[Value]], Modelled]
_Model = TypeVar("_Model")
OTHERS = "*"  # the name of a model for the methods that have none of their own


class Registered(NamedTuple):
    model: FunctionModel
    yields_to_source: bool
    needs_arguments: bool


FUNCTIONS: dict[str, Registered] = {}
STATIC_METHODS: dict[str, FunctionModel] = {}
TENSOR_METHODS: dict[str, TensorMethodModel] = {}
CONTEXT_METHODS: dict[str, ContextMethodModel] = {}
METHODS: dict[str, MethodModel] = {}
CONSTRUCTORS: dict[str, ConstructorModel] = {}
HARMLESS_USES: set[str] = set()  # of a tensor, as `Mentions.uses` names them
MACROS: dict[str, MacroModel] = {}
STAND_INS: dict[str, StandIn] = {}


def _into(table: dict[str, _Model], names: tuple[str, ...]) -> Callable[[_Model], _Model]:
    def register(model: _Model) -> _Model:
        assert table.keys().isdisjoint(names), f"two models for one of {names}"
        table.update(dict.fromkeys(names, model))
        return model

    return register


def function(
    *names: str, yields_to_source: bool = False, needs_arguments: bool = True
) -> Callable[[FunctionModel], FunctionModel]:
    """Free functions, by their last word. One that `yields_to_source` is for lack of a body."""

    def register(model: FunctionModel) -> FunctionModel:
        _into(FUNCTIONS, names)(Registered(model, yields_to_source, needs_arguments))
        return model

    return register


def static_methods(*classes: str) -> Callable[[FunctionModel], FunctionModel]:
    """Every `Class<X>::f(...)`. The site is named as the class is, with its template arguments."""
    return _into(STATIC_METHODS, classes)


def tensor_method(*names: str) -> Callable[[TensorMethodModel], TensorMethodModel]:
    return _into(TENSOR_METHODS, names)


def context_method(*names: str) -> Callable[[ContextMethodModel], ContextMethodModel]:
    return _into(CONTEXT_METHODS, names)


def method(classes: Iterable[str], *names: str) -> Callable[[MethodModel], MethodModel]:
    """Methods of library classes. Any other method forgets all that it can reach."""
    return _into(METHODS, tuple(f"{each}::{name}" for each in classes for name in names))


def constructor(*classes: str) -> Callable[[ConstructorModel], ConstructorModel]:
    return _into(CONSTRUCTORS, classes)


def harmless(*uses: str) -> None:
    """Methods that neither change a tensor's dtype nor give a way to change it."""
    HARMLESS_USES.update(use + end for use in uses for end in ("", ";"))


def standard(*names: str, needs_arguments: bool = True) -> Callable[[FunctionModel], FunctionModel]:
    """Functions of the standard library, which give way to the tree's own of the same name."""
    return function(*names, yields_to_source=True, needs_arguments=needs_arguments)


def macro(pattern: str) -> Callable[[MacroModel], MacroModel]:
    """Macros that are left unexpanded. A name that several patterns match takes the first."""
    return _into(MACROS, (pattern,))


def stand_in(*names: str) -> Callable[[StandIn], StandIn]:
    """Functions whose definition has been sought in vain."""
    return _into(STAND_INS, names)


@cache
def find_macro(word: str) -> MacroModel | None:
    return next((model for name, model in MACROS.items() if re.fullmatch(name, word)), None)
