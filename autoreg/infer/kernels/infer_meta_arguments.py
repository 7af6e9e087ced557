"""Which argument each parameter of an InferMeta gets, and under which name the kernel has it.

The C++ names say nothing: the two functions are written apart. What counts is the order of the
operator's arguments, in the YAML or in a `KernelSignature`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from autoreg.infer.domain import terms
from autoreg.infer.domain.terms import Value
from autoreg.infer.kernels.entry import EntryPoint, Formal
from autoreg.infer.kernels.inputs import by_operator_name
from autoreg.model import dtypes
from autoreg.model.operators import Operator, Shaper, Signature

_ROLES = ("input", "attribute", "output")


@dataclass(frozen=True, slots=True)
class Passed:
    """The argument of InferMeta's `parameter`, which the kernel gets as `source`, if at all.

    `spelling` is the operator's name for it, or a literal. It is empty where no YAML tells.
    """

    parameter: Formal
    source: Formal | None
    spelling: str = ""
    may_be_absent: bool = True

    @property
    def name(self) -> str:
        """What it is called in a run, so that InferMeta's terms are the kernel's."""
        return self.source.name if self.source else f"meta_{self.parameter.name}"

    @property
    def literal(self) -> Value:
        """The value of `false`, `-1` or `DataType::INT64` in `infer_meta.param`. Else None."""
        text = self.spelling
        if text.lower() in ("true", "false"):
            return text.lower() == "true"
        if text.removeprefix("-").isdecimal():
            return int(text)
        dtype = dtypes.from_enum(text.partition("DataType::")[2])
        return terms.dtype(dtype) if dtype else None


def passed_to(
    meta: EntryPoint, kernel: EntryPoint, kernel_name: str, shaper: Shaper
) -> tuple[Passed, ...]:
    """The argument of each of `meta`'s parameters."""
    operator = shaper.operator
    if operator and operator.kernel_parameters and not shaper.by_position:
        return tuple(_by_yaml(meta, kernel, operator))
    queues = {role: iter(found) for role, found in _by_role(meta, kernel, kernel_name, shaper)}
    sources = (
        next(queues[each.role], None) if _takes_an_argument(each) else None for each in meta.formals
    )
    return tuple(
        Passed(parameter, source, may_be_absent=not source or source.optional)
        for parameter, source in zip(meta.formals, sources, strict=True)
    )


def _by_yaml(meta: EntryPoint, kernel: EntryPoint, operator: Operator) -> Iterator[Passed]:
    named = by_operator_name(kernel, operator)
    are_known = operator.kernel_outputs and {*operator.kernel_outputs} <= {*operator.outputs}
    written = operator.kernel_outputs if are_known else operator.outputs
    outputs = dict(zip(written, kernel.having("output"), strict=False))
    arguments, results = iter(operator.infer_meta_parameters), iter(operator.outputs)
    for parameter in meta.formals:
        is_output = parameter.role == "output"
        spelling = next(results if is_output else arguments, "")
        source = (outputs if is_output else named).get(spelling)
        if source and source.role == parameter.role:
            yield Passed(parameter, source, spelling, source.optional)
        else:
            is_required = spelling in operator.inputs and spelling not in operator.optional
            yield Passed(parameter, None, spelling, not is_required)


def _takes_an_argument(formal: Formal) -> bool:
    return formal.role in _ROLES and formal.type.name != "MetaConfig"


def _by_role(
    meta: EntryPoint, kernel: EntryPoint, kernel_name: str, shaper: Shaper
) -> Iterator[tuple[str, Sequence[Formal | None]]]:
    own = [each for each in shaper.signatures if each.kernel == kernel_name]
    for role in _ROLES:
        formals = kernel.having(role)
        if own and all(_names(each, role) for each in shaper.signatures):
            named = {
                name: formal
                for each in own
                for name, formal in zip(_names(each, role), formals, strict=False)
            }
            passed = _names(_for_infer_meta(meta, [*own, *shaper.signatures]), role)
            yield role, [named.get(name) for name in passed]
        else:
            yield role, formals


def _names(signature: Signature, role: str) -> tuple[str, ...]:
    return (signature.inputs, signature.attributes, signature.outputs)[_ROLES.index(role)]


def _for_infer_meta(meta: EntryPoint, signatures: Sequence[Signature]) -> Signature:
    """Of an operator's signatures, InferMeta gets the first that has arguments enough for it."""
    needed = [sum(map(_takes_an_argument, meta.having(role))) for role in _ROLES]

    def lacking(signature: Signature) -> int:
        counts = zip(_ROLES, needed, strict=True)
        return sum(max(count - len(_names(signature, role)), 0) for role, count in counts)

    return min(signatures, key=lacking)
