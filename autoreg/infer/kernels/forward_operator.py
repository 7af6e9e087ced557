"""What the forward operator says of the dtypes of a backward kernel's inputs.

Each of those is a tensor of the forward operator, or the gradient of an output, which has that
output's dtype. So the backward kernel's dtype tells which forward kernels may have run, and they
tell the dtypes of the other inputs.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

from autoreg.infer.domain import terms
from autoreg.infer.domain.state import PathState
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import Held
from autoreg.infer.kernels import conclusions, inputs
from autoreg.infer.kernels.entry import EntryPoint
from autoreg.infer.kernels.outcomes import Outcome
from autoreg.infer.runtime.build_target import BuildTarget
from autoreg.infer.runtime.signals import GiveUp
from autoreg.infer.runtime.world import World
from autoreg.model.answers import Answer
from autoreg.model.dtypes import ALL_DTYPES, DType
from autoreg.model.operators import Forward, Operator
from autoreg.model.places import Evidence
from autoreg.model.registrations import Registration
from autoreg.model.rules import Either, OfAttribute, Rule

# Runs a kernel in each of its builds, and follows the typed reads of the inputs that it is given.
RunKernel = Callable[[Registration, Callable[[EntryPoint], Collection[str]]], list[Outcome]]
_Sure = Mapping[str, str]  # for one forward kernel, what is sure of its operator's tensors
ANY = "any"  # in a row: an attribute chooses the dtype freely
_GRADIENT = "_grad"


@dataclass(frozen=True, slots=True)
class Inherited:
    """By the kernel's names. Inputs that `vary` are shown to differ from T in some programs."""

    contents: dict[str, Value] = field(default_factory=dict)
    vary: set[str] = field(default_factory=set)


def kernel_need(kernel: str) -> str:
    """Stands in `World.consulted` for which registrations a kernel has."""
    return f"/kernel {kernel}"


def inherited(
    world: World,
    run: RunKernel,
    registration: Registration,
    entry: EntryPoint,
    names: Collection[str],
) -> Inherited:
    """What is sure of the inputs `names`. Nothing, unless this is a backward kernel."""
    operators = world.checkout.operators
    definitions = operators.for_kernel(registration.kernel)
    backward = next((each for each in definitions if each.forward), None)
    if backward is None or backward.forward is None:
        return Inherited()
    forward = next((each for each in operators.named(backward.forward.name) if each.kernels), None)
    origins = _origins(entry, backward, backward.forward, forward) if forward else {}
    asked = [name for name in names if name in origins]
    selecting = [each.name for each in inputs.selector(entry, definitions)]
    if not forward or not asked or not origins.keys() >= set(selecting):
        return Inherited()
    tensors = {origins[name] for name in (*asked, *selecting)}
    try:
        rows = [
            row
            for each in _forward_kernels(world, registration, forward)
            for row in _rows(run, each, forward, tensors)
        ]
    except GiveUp:
        return Inherited()
    selectors = [origins[name] for name in selecting] or list(origins.values())
    found = Inherited()
    for name in asked:
        why = Evidence(
            backward.location,
            f"input `{name}` has the dtype of `{origins[name]}` in the forward operator",
        )
        fixed = {}
        for dtype in registration.dtypes:
            possible = _possible(rows, dtype, selectors, origins[name])
            if len(possible) == 1 and possible <= set(ALL_DTYPES):
                fixed[dtype] = str(*possible), why
            elif (len(possible) > 1 or ANY in possible) and None not in possible:
                found.vary.add(name)
        if fixed:
            found.contents[name] = inputs.per_dtype(name, fixed)
    return found


def _origins(
    entry: EntryPoint, backward: Operator, line: Forward, forward: Operator
) -> dict[str, str]:
    """For the kernel's inputs, the forward operator's tensor whose dtype each has."""
    arguments = (*forward.inputs, *forward.attributes)
    if (len(line.arguments), len(line.outputs)) != (len(arguments), len(forward.outputs)):
        return {}
    outputs = dict(zip(line.outputs, forward.outputs, strict=True))
    theirs = {name + _GRADIENT: output for name, output in outputs.items()}
    theirs |= dict(zip(line.arguments, arguments, strict=True)) | outputs
    return {
        formal.name: theirs[name]
        for name, formal in inputs.by_operator_name(entry, backward).items()
        if formal.role == "input" and name in theirs
    }


def _forward_kernels(world: World, backward: Registration, forward: Operator) -> list[Registration]:
    """Those of the same device, and of the same backend and variety if there are any."""
    namesake = backward.kernel.replace(_GRADIENT, "", 1)
    kernels = [namesake] if namesake in forward.kernels else forward.kernels
    device = BuildTarget.of(backward).context, backward.plugin
    found = [
        each
        for each in world.checkout.registrations(kernels)
        if each.form.has_outputs and (BuildTarget.of(each).context, each.plugin) == device
    ]
    found = [each for each in found if each.backend == backward.backend] or found
    world.consult([*map(kernel_need, kernels), *(file for each in found for file in each.files)])
    return found


def _rows(
    run: RunKernel, registration: Registration, forward: Operator, tensors: Collection[str]
) -> list[tuple[DType, _Sure]]:
    """A row for each build and dtype of a forward kernel."""

    def followed(entry: EntryPoint) -> dict[str, str]:
        formals = inputs.by_operator_name(entry, forward)
        return {formals[name].name: name for name in tensors if name in formals}

    rows: list[tuple[DType, _Sure]] = []
    for outcome in run(registration, followed):
        names = followed(outcome.entry)
        known = {**inputs.known_from_reads(outcome, names), **outcome.given.contents}
        count = len(outcome.entry.having("output"))
        for dtype in registration.dtypes:
            row = {names[name]: _dtype(known[name], dtype) for name in names if name in known}
            for index, name in enumerate(forward.outputs if count == len(forward.outputs) else ()):
                row[name] = _sure(conclusions.answer(outcome, index, dtype))
            rows.append((dtype, {name: value for name, value in row.items() if value}))
    return rows


def _dtype(content: Value, kernel: DType) -> DType | None:
    state = PathState(frozenset([kernel]), {}, {})
    held = state.narrow(content)
    dtype = state.constant(held.dtype) if isinstance(held, Held) else None
    return dtype.args[0] if isinstance(dtype, Term) and terms.is_op(dtype, "dtype") else None


def _sure(answer: Answer) -> str | None:
    if answer.rule is not None:
        return ANY if _is_free(answer.rule) else None
    return answer.value if answer.is_known and not answer.assumed else None


def _is_free(rule: Rule) -> bool:
    if isinstance(rule, Either):
        return _is_free(rule.then) or _is_free(rule.otherwise)
    return isinstance(rule, OfAttribute)


def _possible(
    rows: Sequence[tuple[DType, _Sure]], dtype: DType, selectors: Sequence[str], tensor: str
) -> set[str | None]:
    """What `tensor` is where one of `selectors` may be `dtype`. None is for what isn't sure.

    Only a floating tensor has a gradient, so the kernels for integers lead to no floating one.
    """
    possible: set[str | None] = set()
    for kernel, row in rows:
        sure = [row[each] for each in selectors if each in row]
        if (dtype in sure or ANY in sure) and (_is_floating(kernel) or not _is_floating(dtype)):
            possible.add(row.get(tensor))
        elif len(sure) < len(selectors) and kernel == dtype:
            possible.add(None)
    return possible


def _is_floating(dtype: DType) -> bool:
    return "float" in dtype or "complex" in dtype
