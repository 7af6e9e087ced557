"""How well an argument suits a parameter, as far as their types are known."""

from typing import NamedTuple

from autoreg.cxx import syntax
from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.terms import Predicate
from autoreg.infer.domain.values import TENSOR_TYPES, UNKNOWN, Argument, Type, Vector
from autoreg.infer.resolve import arithmetic, basic_types, classes, enums, type_algebra
from autoreg.infer.resolve.type_algebra import LVALUE, RVALUE, identical, qualified
from autoreg.infer.runtime.machine import Machine

# C++'s ranks, best first. The numbers between them order conversions of one rank.
EXACT, PROMOTION, CONVERSION, USER_DEFINED, ELLIPSIS, IMPOSSIBLE = range(0, 600, 100)
_TO_VOID_POINTER, _POINTER_TO_BOOL = USER_DEFINED - 2, USER_DEFINED - 1
_BASES = {
    **dict.fromkeys(TENSOR_TYPES - {"MetaTensor", "TensorBase"}, ("ExtendedTensor", "TensorBase")),
    **dict.fromkeys(basic_types.CONTEXTS - {"DeviceContext"}, ("DeviceContext",)),
    "OneDNNContext": ("CPUContext", "DeviceContext"),
}
_NEVER_CONVERTED_TO = frozenset(
    [*TENSOR_TYPES, *basic_types.CONTEXTS, "vector", "DataType", basic_types.CONSTANT]
) - {"MetaTensor"}
_MADE_FROM_TENSORS = ("MetaTensor", "optional", "Scalar", "IntArray", "variant")


class Fit(NamedTuple):
    """The best and the worst that the rank may be. Of two references, the lower `binding` wins."""

    best: int
    worst: int
    binding: int | None = None


class Typed(NamedTuple):
    """An argument. If `is_exact`, its type's `const` and `reference` are right too."""

    argument: Argument
    type: Type | None
    is_exact: bool


ANY, NONE = Fit(EXACT, IMPOSSIBLE), Fit(IMPOSSIBLE, IMPOSSIBLE)
_BY_CONSTRUCTOR = Fit(USER_DEFINED, IMPOSSIBLE)


def _sure(rank: int) -> Fit:
    return Fit(rank, rank)


def fit(m: Machine, wanted: Type, given: Typed) -> Fit:
    actual = given.type
    if wanted.name == UNKNOWN:
        return ANY
    if actual is None:
        return _of_untyped(wanted, given.argument)
    if wanted.pointers or actual.pointers or actual == basic_types.NULL:
        return _of_pointer(m, wanted, actual, given)
    found = _of_values(m, qualified(wanted, False), qualified(actual, False), given.is_exact)
    return _bound(wanted, actual, found, given.is_exact) if wanted.reference else found


def _of_untyped(wanted: Type, argument: Argument) -> Fit:
    value = next((leaf for leaf in terms.leaves(argument.value) if leaf is not None), None)
    if type(value) is Vector and value.element is None:  # braces
        return NONE if value.listed and (wanted.pointers or wanted.name == "DataType") else ANY
    if value is None:  # `paddle::none`, or a null pointer
        is_plain = wanted.dtype is not None or wanted.name in _NEVER_CONVERTED_TO
        return NONE if is_plain and not wanted.pointers and wanted != arithmetic.BOOL else ANY
    is_number = isinstance(value, (int, float, str)) or terms.is_op(value, "attr")
    return NONE if is_number and wanted.name in TENSOR_TYPES else ANY


def _bound(wanted: Type, actual: Type, found: Fit, is_exact: bool) -> Fit:
    """What a reference adds to the fit of the types themselves."""
    if found.best == IMPOSSIBLE:
        return found
    is_related = found.worst == EXACT or (CONVERSION < found.best <= found.worst < USER_DEFINED)
    is_temporary = found.best > EXACT and not is_related
    changes = wanted.reference == LVALUE and not wanted.const
    if (is_related and actual.const and not wanted.const) or (changes and is_temporary):
        return NONE
    if not is_temporary and not (is_related and is_exact):
        is_const = actual.const and wanted.reference == LVALUE
        worst = found.worst if wanted.const and wanted.reference == LVALUE else IMPOSSIBLE
        return Fit(found.best, worst, 0 if is_const else None if worst == IMPOSSIBLE else 1)
    if is_temporary or actual.reference != LVALUE:
        return NONE if changes else found._replace(binding=int(wanted.reference != RVALUE))
    if wanted.reference == RVALUE:
        return NONE
    return found._replace(binding=int(wanted.const and not actual.const))


def _of_pointer(m: Machine, wanted: Type, actual: Type, given: Typed) -> Fit:
    shallower = min(wanted, actual, key=lambda each: each.pointers)
    if wanted.pointers != actual.pointers and not basic_types.is_resolved(shallower):
        return ANY  # it may be an alias of a pointer
    if not wanted.pointers:
        if wanted == actual == basic_types.NULL:
            return _sure(EXACT)
        if wanted.dtype is None or not actual.pointers:
            return _made_from(m, wanted, actual)
        is_bool = _holds(m, identical(qualified(wanted, False), arithmetic.BOOL))
        return (
            NONE
            if is_bool is False
            else Fit(_POINTER_TO_BOOL, _POINTER_TO_BOOL if is_bool else IMPOSSIBLE)
        )
    if not actual.pointers:
        node = given.argument.node
        if actual == basic_types.NULL or (isinstance(node, syntax.Literal) and node.value == 0):
            return _sure(CONVERSION)
        return _BY_CONSTRUCTOR if _may_convert_itself(m, actual) else NONE
    if actual.const and not wanted.const and wanted.pointers == actual.pointers:
        return NONE
    if wanted.name == "void" != actual.name and wanted.pointers == 1:
        return _sure(_TO_VOID_POINTER)
    if wanted.pointers != actual.pointers:
        return NONE
    ours, theirs = (qualified(each, False, 0, -each.pointers) for each in (wanted, actual))
    found = _of_related(m, ours, theirs, given.is_exact) or NONE
    if wanted.const and not actual.const and found.worst < IMPOSSIBLE:  # adding it costs a little
        return Fit(found.best + given.is_exact, found.worst + 1)
    return found


def _holds(m: Machine, condition: Predicate, splits: bool = False) -> bool | None:
    """Cases are split by the kernel's dtype, and by anything else only if it `splits`."""
    if arithmetic.is_on_kernel_dtype(condition) or (
        splits and type(condition) is terms.Term and terms.UNSTABLE not in condition.deps
    ):
        return m.settle(condition)
    return m.state.decide(condition)


def _of_related(m: Machine, wanted: Type, actual: Type, is_exact: bool) -> Fit | None:
    """The fit of a type to itself or to a base. None if it surely is neither."""
    if wanted.name == actual.name:
        same = _holds(m, (identical if is_exact else logic.same_type)(wanted, actual), splits=True)
        if same is not False:
            return _sure(EXACT) if same else ANY
    elif not basic_types.is_resolved(wanted) or not basic_types.is_resolved(actual):
        return ANY
    if wanted.name in (bases := _BASES.get(actual.name, ())):
        rank = CONVERSION + 2 + 2 * bases.index(wanted.name)
        is_in_doubt = wanted.name == "ExtendedTensor"
        return Fit(rank, IMPOSSIBLE) if is_in_doubt else _sure(rank)
    if not actual.declarations or enums.is_enum(actual):
        return None
    found, is_complete = classes.ancestors(m, actual)
    for distance, base in enumerate(found[1:], 1):
        if base.name == wanted.name and (same := _holds(m, identical(wanted, base))) is not False:
            rank = CONVERSION + 2 * distance
            return Fit(rank, rank if same else IMPOSSIBLE)
    return None if is_complete or wanted.dtype else Fit(CONVERSION + 1, IMPOSSIBLE)


def _of_values(m: Machine, wanted: Type, actual: Type, is_exact: bool) -> Fit:
    if arithmetic.is_number(wanted) and arithmetic.is_number(actual):
        return _of_numbers(m, wanted, actual)
    if found := _of_related(m, wanted, actual, is_exact):
        return found
    if arithmetic.is_number(wanted) and enums.converts_to_number(actual):
        return Fit(PROMOTION, CONVERSION) if wanted.dtype else _sure(CONVERSION)
    return _made_from(m, wanted, actual)


def _of_numbers(m: Machine, wanted: Type, actual: Type) -> Fit:
    same = _holds(m, identical(wanted, actual))
    if same is not False:
        return _sure(EXACT) if same else ANY
    for dtype in filter(None, (wanted.dtype, actual.dtype)):
        if not (is_built_in := _holds(m, arithmetic.is_one_of(dtype, arithmetic.BUILT_IN))):
            return Fit(USER_DEFINED if is_built_in is False else PROMOTION, IMPOSSIBLE)
    widens = terms.both(identical(actual, arithmetic.FLOAT), identical(wanted, arithmetic.DOUBLE))
    promotes = _holds(m, terms.either(widens, identical(wanted, arithmetic.promoted(m, actual))))
    if promotes is None:
        return Fit(PROMOTION, CONVERSION)
    return _sure(PROMOTION if promotes else CONVERSION)


def _made_from(m: Machine, wanted: Type, actual: Type) -> Fit:
    """By a constructor of the one, or a conversion operator of the other."""
    if wanted == basic_types.NULL:
        return NONE
    if _may_convert_itself(m, actual):
        return _BY_CONSTRUCTOR
    if wanted.name == "optional" and (inside := type_algebra.first_argument(wanted)):
        if actual.name == wanted.name:
            return NONE
        found = fit(m, inside, Typed(Argument(None), actual, False))
        return (
            NONE if found.best == IMPOSSIBLE else Fit(USER_DEFINED, max(found.worst, USER_DEFINED))
        )
    if wanted.name == "string" and (actual.name, actual.pointers) == ("char", 1):
        return _sure(USER_DEFINED)
    if wanted.name in _NEVER_CONVERTED_TO or enums.is_enum(wanted) or arithmetic.is_number(wanted):
        return NONE
    if not wanted.declarations:
        from_tensor = actual.name in TENSOR_TYPES
        return NONE if from_tensor and wanted.name not in _MADE_FROM_TENSORS else _BY_CONSTRUCTOR
    members = classes.member_names(m, wanted)
    constructors = (each.name for each in classes.ancestors(m, wanted)[0])
    return NONE if members is not None and members.isdisjoint(constructors) else _BY_CONSTRUCTOR


def _may_convert_itself(m: Machine, kind: Type) -> bool:
    if kind.pointers or not kind.declarations or enums.is_enum(kind):
        return not kind.pointers and kind.name in (basic_types.CONSTANT, basic_types.CALLABLE.name)
    members = classes.member_names(m, kind)
    return members is None or any(name.startswith("operator ") for name in members)
