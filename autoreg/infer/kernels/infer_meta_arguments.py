"""Which of a kernel's parameters gets the same argument as each parameter of its InferMeta.

The C++ names say nothing: the two functions are written apart. What counts is the order of the
operator's arguments, in the YAML or in a `KernelSignature`.
"""

from collections.abc import Iterator, Sequence

from autoreg.infer.kernels.entry import EntryPoint, Formal
from autoreg.infer.kernels.inputs import by_operator_name
from autoreg.model.operators import Shaper, Signature

_ROLES = ("input", "attribute", "output")

KernelParameters = Sequence[Formal | None]


def sources(
    meta: EntryPoint, kernel: EntryPoint, kernel_name: str, shaper: Shaper
) -> tuple[Formal | None, ...]:
    """The kernel's parameter for each of `meta`'s, or None where it has no such parameter."""
    queues = {role: iter(found) for role, found in _by_role(meta, kernel, kernel_name, shaper)}
    return tuple(
        next(queues[formal.role], None) if _takes_an_argument(formal) else None
        for formal in meta.formals
    )


def _takes_an_argument(formal: Formal) -> bool:
    return formal.role in _ROLES and formal.type.name != "MetaConfig"


def _by_role(
    meta: EntryPoint, kernel: EntryPoint, kernel_name: str, shaper: Shaper
) -> Iterator[tuple[str, KernelParameters]]:
    operator = shaper.operator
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
        elif (
            role != "output" and operator and operator.kernel_parameters and not shaper.by_position
        ):
            named = by_operator_name(kernel, operator)
            passed = operator.infer_meta_parameters
            found = [named.get(n) for n in passed if (n in operator.inputs) == (role == "input")]
            yield role, [each if each and each.role == role else None for each in found]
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
