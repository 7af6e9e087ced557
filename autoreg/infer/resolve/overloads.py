"""Choosing among the functions of one name."""

from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import zip_longest

from autoreg.cxx.heads import Head
from autoreg.cxx.outline import Declaration
from autoreg.cxx.syntax import Parameter, TypeName
from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.scopes import Scope
from autoreg.infer.domain.terms import Value
from autoreg.infer.domain.values import (
    ELEMENT,
    TENSOR_TYPES,
    UNKNOWN,
    Argument,
    Functions,
    Instance,
    Pointer,
    Tensor,
    Type,
    Vector,
)
from autoreg.infer.resolve import names, templates
from autoreg.infer.runtime import vectors
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.signals import SubstitutionFailure

_EXACT, _POSSIBLE, _IMPOSSIBLE = 2, 0, -1000
_WIDER_TENSORS = ("TensorBase", "MetaTensor", "ExtendedTensor")


@dataclass(slots=True)
class Overload:
    """A function with its template parameters bound in `scope`. `sure` if it is known to apply."""

    declaration: Declaration
    head: Head
    scope: Scope
    rank: tuple[int, ...] = ()
    sure: bool = True


def select(m: Machine, functions: Functions, arguments: list[Argument]) -> list[Overload]:
    """The best overload; several if the types at hand don't tell. May raise Undetermined."""
    heads = [(each, m.program.head(each, m.build)) for each in functions.declarations]
    fitting = [(each, head) for each, head in heads if _takes(head.parameters, len(arguments))]
    viable: list[Overload] = []
    telling = _telling(tuple(head for _, head in fitting)) if len(fitting) > 1 else None

    def try_each() -> None:
        for declaration, head in fitting:
            scope = functions.scope.child()
            scope.namespace = declaration.namespace
            bound, doubts = Overload(declaration, head, scope), m.deduction.doubts
            with suppress(SubstitutionFailure):
                if m.within(scope, partial(_bind, m, bound, functions, arguments, telling)):
                    bound.sure = m.deduction.doubts == doubts
                    viable.append(bound)

    m.deduction.run(try_each)
    return _best(m, viable) if len(viable) > 1 else viable


@lru_cache(maxsize=4096)
def _telling(rivals: tuple[Head, ...]) -> set[int]:
    """The positions at which overloads may differ in the type of their parameter."""
    listed = [[each.name for each in head.template] for head in rivals]
    is_special = any(head.owner_pattern or () in head.templates for head in rivals)
    generic = set() if listed.count(listed[0]) == len(listed) else set().union(*listed)
    columns = enumerate(zip_longest(*(head.parameters for head in rivals)))
    return {
        at
        for at, column in columns
        if is_special
        or len({each and each.spelling for each in column}) > 1
        or not generic.isdisjoint(templates.words_of(column[0].type))
    }


def _takes(parameters: tuple[Parameter, ...], count: int) -> bool:
    if parameters and parameters[-1].pack:
        return count >= len(parameters) - 1
    return count == len(parameters) or (
        count < len(parameters) and parameters[count].default is not None
    )


def _best(m: Machine, viable: list[Overload]) -> list[Overload]:
    top = max(each.rank for each in viable)
    best = [each for each in viable if each.rank == top]
    if not all(each.sure for each in best):
        floor = max((each.rank for each in viable if each.sure), default=())
        best = [each for each in viable if each.rank >= floor]
    best = [each for each in best if each.declaration.body >= 0] or best[:1]
    compiled = names.in_this_build(m, [each.declaration for each in best])
    return [each for each in best if each.declaration in compiled]


def _bind(
    m: Machine,
    bound: Overload,
    functions: Functions,
    arguments: list[Argument],
    telling: set[int] | None,
) -> bool:
    head, explicit = bound.head, functions.explicit or ()
    if head.owner_pattern is not None:
        owner = functions.scope.owner.arguments if functions.scope.owner else None
        template = head.templates[0] if head.templates else ()
        if not templates.matches(m, template, head.owner_pattern, owner or ()):
            return False
    specialised = bool(head.templates) and not head.templates[-1]
    if specialised:
        if not templates.matches(m, (), head.pattern or (), explicit):
            return False
        m.deduction.doubt(len(head.pattern or ()) > len(explicit) and not _all_typed(m, arguments))
    elif not accepts(head.template, explicit):
        return False
    unbound = templates.bind_given(m, head.template, explicit)
    generic, undeduced = set(unbound), terms.NO_DEPS
    pairs = [(p.type, a) for p, a in zip(head.parameters, arguments, strict=False) if p.type]
    for kind, argument in pairs if unbound else ():
        shows_any = not unbound.isdisjoint(templates.words_of(kind)) and not kind.pack
        if shows_any and (actual := templates.type_of_argument(m, argument)):
            templates.deduce(m, kind, actual, unbound)
    if unbound:
        undeduced = terms.deps_of(
            a.value for kind, a in pairs if unbound & templates.words_of(kind)
        )
    templates.bind_defaults(m, head.template, unbound, undeduced)
    if telling is None and not specialised:
        return True
    checked = [head.type, *(each.type for each in head.parameters[len(arguments) :])]
    for kind in filter(None, checked):
        if templates.may_fail(kind):
            names.template_argument(m, kind)
    compared = (pair for at, pair in enumerate(pairs) if telling is None or at in telling)
    fit = sum(_fit(m, kind, argument) for kind, argument in compared if not kind.pack)
    concrete = sum(kind.word not in generic and not kind.pack for kind, _ in pairs)
    for_owner = -len(head.templates[0]) if head.owner_pattern and head.templates else 0
    bound.rank = (fit, specialised, for_owner, concrete)
    return fit >= 0


def _all_typed(m: Machine, arguments: list[Argument]) -> bool:
    return all(templates.type_of_argument(m, each) for each in arguments)


def accepts(template: tuple[Parameter, ...], explicit: tuple[Value, ...]) -> bool:
    """Whether explicit template arguments are of the right number and kinds."""
    if len(explicit) > len(template) and not (template and template[-1].pack):
        return False
    for parameter, value in zip(template, explicit, strict=False):
        if isinstance(value, int) if parameter.type is None else _is_plainly_a_type(value):
            return False
    return True


def _is_plainly_a_type(value: Value) -> bool:
    return (
        type(value) is Type
        and value.name != UNKNOWN
        and (value.name == ELEMENT or bool(value.declarations) or value.is_context)
    )


def _fit(m: Machine, kind: TypeName, argument: Argument) -> int:
    """How well an argument suits a parameter. Only clear mismatches are impossible."""
    wanted = names.type_of(m, kind)
    value = next((leaf for leaf in terms.leaves(argument.value) if leaf is not None), None)
    if wanted.name == UNKNOWN:
        return _POSSIBLE
    is_tag = isinstance(value, bool) or terms.is_op(value, "in")  # std::is_same<T, float>{}
    if is_tag and wanted.name == "bool_constant" and wanted.arguments:
        return _EXACT if m.settle(logic.equal(value, wanted.arguments[0])) else _IMPOSSIBLE
    if value is None:
        plain = (
            wanted.name in (ELEMENT, "DataType", "vector", *TENSOR_TYPES) and not wanted.pointers
        )
        return _IMPOSSIBLE if plain else _POSSIBLE
    if type(value) is Vector and value.element is None:  # braces
        return _IMPOSSIBLE if wanted.pointers or wanted.name == "DataType" else _POSSIBLE
    target = value.target if type(value) is Pointer else value
    drops_const = type(target) is Tensor and target.readonly and not kind.const
    if drops_const and wanted.name in TENSOR_TYPES and (wanted.pointers or kind.reference):
        return _IMPOSSIBLE
    actual = templates.type_of_argument(m, argument)
    if actual is None or actual.name == UNKNOWN:
        is_scalar = not terms.is_op(value, "opaque") and not isinstance(value, (Instance, Pointer))
        return _IMPOSSIBLE if is_scalar and wanted.name in TENSOR_TYPES else _POSSIBLE
    mutable = type(target) is Tensor and not target.readonly and not kind.const
    return _compare(m, wanted, actual) + (mutable and (kind.reference or kind.pointers > 0))


def _family(kind: Type) -> str | None:
    if kind.is_context:
        return "context"
    if kind.name in TENSOR_TYPES:
        return "tensor"
    if kind.name in vectors.SEQUENCES:
        return "sequence"
    return kind.name if kind.name in (ELEMENT, "DataType") else None


def _compare(m: Machine, wanted: Type, actual: Type) -> int:
    if wanted.name == "optional" and actual.name != "optional":
        inner = names.as_type(m, next(iter(wanted.arguments or ()), None))
        return min(_compare(m, inner, actual), _POSSIBLE)
    families = _family(wanted), _family(actual)
    if wanted.name == actual.name and wanted.pointers == actual.pointers:
        if wanted.name == ELEMENT or families[0] == "sequence":
            return _compare_inside(m, wanted, actual)
        return _EXACT
    if None in families:
        strict = "tensor" in families and wanted.name != "void"
        named = (
            wanted.declarations
            or actual.declarations
            or {"DDim", "Scalar", "IntArray", "optional"} & {wanted.name, actual.name}
        )
        converts = families[1] == "tensor" and (
            wanted.declarations or wanted.name in ("Scalar", "IntArray")
        )
        return _IMPOSSIBLE if strict and named and not converts else _POSSIBLE
    if families[0] != families[1]:
        return _IMPOSSIBLE
    if families[0] == "context":
        is_base = wanted.name in ("DeviceContext", "Context") or (wanted.name, actual.name) == (
            "CPUContext",
            "OneDNNContext",
        )
        return _POSSIBLE + 1 if is_base or actual.name == "DeviceContext" else _IMPOSSIBLE
    if families[0] == "tensor":
        return _POSSIBLE if wanted.name in _WIDER_TENSORS else _IMPOSSIBLE
    return _IMPOSSIBLE if wanted.pointers != actual.pointers else _POSSIBLE


def _compare_inside(m: Machine, wanted: Type, actual: Type) -> int:
    """Numbers convert to one another; pointers to them and vectors of them don't."""
    one, other = (next(iter(each.arguments or ()), None) for each in (wanted, actual))
    if type(one) is Type and type(other) is Type:
        if UNKNOWN in (one.name, other.name):
            return _POSSIBLE
        if one.dtype is None or other.dtype is None:
            return _compare(m, one, other)
    if one is None or other is None:
        return _POSSIBLE
    same = logic.equal(one, other)
    if wanted.name == ELEMENT and not wanted.pointers:
        splits = m.focus.thorough and terms.is_op(same, "in")
        return _EXACT if (m.settle(same) if splits else m.state.decide(same)) else _POSSIBLE
    verdict = m.settle(same)
    return _POSSIBLE if verdict is None else _EXACT if verdict else _IMPOSSIBLE
