"""Chooses the InferMeta that is to take the place of a hand-written `InferShape`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from autoreg.infer.declared import shape_functions
from autoreg.infer.declared.program_arguments import by_old_name
from autoreg.infer.dimensions.differences import differences
from autoreg.infer.dimensions.reading import UnreadableError
from autoreg.infer.kernels import infer_meta_lookup
from autoreg.infer.kernels.analyzer import Analyzer
from autoreg.infer.kernels.entry import EntryPoint
from autoreg.infer.runtime.signals import GiveUp
from autoreg.infer.runtime.world import World
from autoreg.model.operators import Shaper
from autoreg.model.places import Evidence
from autoreg.paddle.operators import op_makers
from autoreg.paddle.operators.fluid_ops import FluidOp
from autoreg.paddle.operators.signatures import names_by_role
from autoreg.plan.migration import fit
from autoreg.plan.migration.fit import KernelCall


class MigrationError(Exception):
    """The message ends the sentence "The method is not migrated, because ..."."""


@dataclass(frozen=True, slots=True)
class Successor:
    """`pinned` is the signature that InferShape has to be given always, as the others don't fit.

    The notes of `differences` say what the function does that the method didn't.
    """

    function: str
    pinned: KernelCall | None
    differences: tuple[Evidence, ...]


def successor_of(analyzer: Analyzer, world: World, shaper: Shaper, op: FluidOp) -> Successor:
    """Of the functions that fit and lose no dims, the one most like the method."""
    calls = _kernel_calls(analyzer, world, shaper.op_type)
    found, errors = [], []
    try:
        for function, meta in _candidates(world, shaper, calls):
            try:
                found.append(_compared(world, shaper, op, calls, function, meta))
            except MigrationError as error:
                errors.append(error)
    except (GiveUp, UnreadableError) as error:
        raise MigrationError(f"it can't be compared: {error.evidence}") from None
    if not found:
        raise errors[0] if errors else MigrationError("the operator has no InferMeta")
    return min(found, key=lambda each: (len(each.differences), each.pinned is not None))


def camel_case(name: str) -> str:
    return name.title().replace("_", "")


def _candidates(
    world: World, shaper: Shaper, calls: Sequence[KernelCall]
) -> Iterator[tuple[str, EntryPoint]]:
    named = [shaper.infer_meta, *shaper.called]
    names = (shaper.op_type, *(each.kernel for each in calls))
    usual = [] if any(named) else [f"{camel_case(name)}InferMeta" for name in names]
    for function in dict.fromkeys(filter(None, [*named, *usual])):
        if meta := infer_meta_lookup.find(world, infer_meta_lookup.ANY_BACKEND, function):
            yield function, meta


def _kernel_calls(analyzer: Analyzer, world: World, op_type: str) -> list[KernelCall]:
    """One for each signature. Without a `*_sig.cc`, the kernel's arguments are the signature."""
    operators = world.checkout.operators
    signatures = operators.signatures.of_op_type(op_type)
    calls = [
        KernelCall(each.kernel, _entry(analyzer, each.kernel), names_by_role(each))
        for each in signatures
    ]
    if not operators.signatures.mapping_of(op_type):
        kernel = operators.name_of(op_type)
        entry = _entry(analyzer, kernel)
        old = {f.name: name for name, f in by_old_name(operators, op_type, kernel, entry).items()}
        names = {role: [old.get(f.name, f.name) for f in entry.having(role)] for role in fit.ROLES}
        calls = [KernelCall(kernel, entry, names)]
    if not calls or any(
        len(call.names[role]) != len(call.entry.having(role))
        for call in calls
        for role in fit.ROLES
    ):
        raise MigrationError("the operator's kernel signature can't be matched with its kernel")
    return calls


def _entry(analyzer: Analyzer, kernel: str) -> EntryPoint:
    for registration in analyzer.checkout.registrations([kernel]):
        is_read = registration.form.has_outputs and not registration.problem
        if is_read and not analyzer.infer(registration).problem:
            return analyzer.outcomes(registration)[0].entry
    raise MigrationError(f"the parameters of the kernel `{kernel}` aren't known")


def _compared(
    world: World,
    shaper: Shaper,
    op: FluidOp,
    calls: Sequence[KernelCall],
    function: str,
    meta: EntryPoint,
) -> Successor:
    operators = world.checkout.operators
    mapping = operators.signatures.mapping_of(shaper.op_type)
    operator = shaper.operator if function == shaper.infer_meta else None
    misfits = [fit.misfit(meta, call, operator) for call in calls]
    fitting = [call for call, misfit in zip(calls, misfits, strict=True) if not misfit]
    pinned = None
    if misfit := next(filter(None, misfits), None):
        pinned = next((call for call in fitting if _serves_all(meta, call, calls)), None)
        if not pinned or not mapping or mapping.minds_infer_shape or not mapping.context:
            raise MigrationError(f"the kernel signature doesn't fit `{function}`: {misfit}")
    old = shape_functions.of_method(world, shaper)
    given = op_makers.always_given(operators.fluid, op, shaper.op_type)
    found = [
        difference
        for names in dict.fromkeys(fit.old_names(meta, c) for c in ([pinned] if pinned else calls))
        for difference in differences(old, shape_functions.of_infer_meta(world, meta, names), given)
    ]
    if lost := next((each for each in found if each.loses_dims), None):
        raise MigrationError(f"`{function}` {lost.evidence.note}")
    evidence = [each.evidence for each in found]
    if mapping and mapping.may_find_no_kernel and not pinned:
        note = "isn't reached where the signature is `unregistered`: the functor throws there"
        evidence.append(Evidence(operators.signatures.of_op_type(shaper.op_type)[0].location, note))
    return Successor(function, pinned, tuple(dict.fromkeys(evidence)))


def _serves_all(meta: EntryPoint, call: KernelCall, calls: Sequence[KernelCall]) -> bool:
    """Whether a signature only has more arguments than the others, and no different ones."""
    return all(
        set(other.names[role][: len(fit.taken(meta, role))]) <= set(call.names[role])
        for other in calls
        for role in fit.ROLES
    )
