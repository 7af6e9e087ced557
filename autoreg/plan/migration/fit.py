"""Whether an operator's kernel signatures give an InferMeta the arguments that it takes.

A functor hands over the signature's inputs, attributes and outputs by position, each attribute as
the type that the kernel takes. Those beyond the InferMeta's parameters are ignored.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from autoreg.infer.kernels.entry import EntryPoint, Formal
from autoreg.model.operators import Operator

ROLES = ("input", "attribute", "output")
_PLURALS = {"input": "inputs", "attribute": "attributes", "output": "outputs"}
_DECORATION = re.compile(r"\bconst\b|\b(?:phi|paddle|experimental|std)::|[\s&]")


@dataclass(frozen=True, slots=True)
class KernelCall:
    """A kernel, with the old names of its arguments by role."""

    kernel: str
    entry: EntryPoint
    names: Mapping[str, Sequence[str]]


def taken(meta: EntryPoint, role: str) -> list[Formal]:
    return [each for each in meta.having(role) if each.type.name != "MetaConfig"]


def old_names(meta: EntryPoint, call: KernelCall) -> tuple[str, ...]:
    """The argument that each of the InferMeta's parameters gets."""
    passed = {
        formal.name: name
        for role in ROLES
        for formal, name in zip(taken(meta, role), call.names[role], strict=False)
    }
    return tuple(passed.get(each.name, each.name) for each in meta.formals)


def misfit(meta: EntryPoint, call: KernelCall, operator: Operator | None) -> str | None:
    """Why the arguments don't fit. `operator` is a YAML definition that names this InferMeta."""
    order = [ROLES.index(each.role) for role in ROLES for each in taken(meta, role)]
    listed = [ROLES.index(f.role) for f in meta.formals if f in taken(meta, f.role)]
    if order != listed:
        return "its parameters aren't in the order inputs, attributes, outputs"
    for role in ROLES:
        wanted, passed = taken(meta, role), call.entry.having(role)
        if len(wanted) > len(passed):
            return f"it takes {len(wanted)} {_PLURALS[role]}, and `{call.kernel}` has {len(passed)}"
        own = {each.name for each in passed}
        for formal, source, name in zip(wanted, passed, call.names[role], strict=False):
            if _type(formal) != _type(source):
                return f"its `{formal.name}` would get `{name}`, a `{source.spelling}`"
            if not operator and formal.name != source.name and formal.name in own:
                return f"its `{formal.name}` would get `{name}`"
    return _misordered(operator) if operator else None


def _type(formal: Formal) -> object:
    return _DECORATION.sub("", formal.spelling) if formal.role == "attribute" else formal.many


def _misordered(operator: Operator) -> str | None:
    """The YAML picks InferMeta's arguments by name, which a functor can't."""
    for names in (operator.inputs, operator.attributes):
        wanted = [each for each in operator.infer_meta_parameters if each in names]
        passed = [each for each in operator.kernel_parameters if each in names]
        for one, other in zip(wanted, passed, strict=False):
            if one != other:
                return f"it would get `{other}` in place of `{one}`"
    return None
