"""The links between operators and kernels, from the YAML, the signatures and the fluid operators.

An operator has a *name* in the YAML (`topk`), and an *op type* in programs and in the executor
(`top_k_v2`). They differ only for operators that were renamed.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

from autoreg.model.operators import Mode, Operator, Shaper, Signature
from autoreg.model.places import Evidence
from autoreg.paddle.operators.fluid_ops import FluidOps
from autoreg.paddle.operators.op_compat import Compat
from autoreg.paddle.operators.op_yaml import Definitions
from autoreg.paddle.operators.signatures import Signatures
from autoreg.paddle.operators.spelling import squeezed
from autoreg.source.tree import Tree

_T = TypeVar("_T")


class Operators:
    """Nothing is read until it is needed, and any of the sources may be absent."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self.fluid = FluidOps(tree)
        self._for_kernel: dict[str, tuple[Operator, ...]] = {}
        self._shapers: dict[str, tuple[Shaper, ...]] = {}

    def for_kernel(self, kernel: str) -> tuple[Operator, ...]:
        """The definitions that run a kernel: those that name it, then those with a signature."""
        if kernel not in self._for_kernel:
            named = [op for op in self._yaml.mentioning(kernel) if kernel in op.kernels]
            named.sort(key=lambda op: op.name != kernel)
            covered = {op.name for op in named}
            signed = {
                found.op_type: self._bind(found)
                for found in reversed(self.signatures.of_kernel(kernel))
                if self.name_of(found.op_type) not in covered
            }
            self._for_kernel[kernel] = tuple(
                replace(op, legacy_names=self.legacy_names(op.name))
                for op in (*named, *signed.values())
            )
        return self._for_kernel[kernel]

    def problem(self, kernel: str) -> Evidence | None:
        """Why what the YAML says of a kernel can't be trusted, if it can't."""
        names = [kernel, *(each.name for each in self.for_kernel(kernel))]
        entries = (*self._yaml.entries_of(kernel, names), *self.compat.entries_of(names))
        return next(filter(None, (each.problem for each in entries)), None)

    def shapers(self, kernel: str) -> tuple[Shaper, ...]:
        """What the static executor asks for a kernel's dtypes, once per op type that runs it.

        This reads the fluid operators, which `for_kernel` does not.
        """
        if kernel not in self._shapers:
            found = (self._shaper(op_type, kernel) for op_type in self.op_types(kernel))
            self._shapers[kernel] = tuple(filter(None, found))
        return self._shapers[kernel]

    def infer_metas(self, kernel: str) -> tuple[Shaper, ...]:
        """What names an InferMeta for a kernel: the YAML's definitions, or else the functors."""
        defined = [Shaper.of(each) for each in self.for_kernel(kernel) if each.infer_meta]
        return tuple(defined or (each for each in self.shapers(kernel) if each.infer_meta))

    def op_types(self, kernel: str) -> tuple[str, ...]:
        """The op types that run a kernel. Without any link, that is the kernel's own name."""
        names = _distinct(op.name for op in self.for_kernel(kernel))
        linked = [op_type for op_type, base in self.signatures.base_names if base == kernel]
        types = [op_type for name in names for op_type in self.legacy_names(name) or (name,)]
        return _distinct([*types, *linked]) or self.legacy_names(kernel) or (kernel,)

    def kernels_of(self, name: str) -> tuple[str, ...]:
        """Every kernel that the operator of this name may run, registered or not."""
        kernels: list[str] = []
        names = [name]
        for current in names:
            for op in self._yaml.named(current):
                kernels += op.kernels
                names += [op.invokes] if op.invokes and op.invokes not in names else []
            for op_type in (current, *self.legacy_names(current)):
                if self.name_of(op_type) == current:
                    kernels += [found.kernel for found in self.signatures.of_op_type(op_type)]
                    kernels += [k for old, k in self.signatures.base_names if old == op_type]
        return _distinct(kernels)

    def using(self, infer_meta: str) -> tuple[str, ...]:
        """The names of the operators that have a function of this unqualified name as InferMeta."""
        named = [
            op.name
            for op in self._yaml.mentioning(infer_meta)
            if (op.infer_meta or "").rpartition("::")[2] == infer_meta
        ]
        return _distinct([*named, *map(self.name_of, self.fluid.using(infer_meta))])

    def named(self, name: str) -> tuple[Operator, ...]:
        """The YAML's definitions of an operator."""
        return tuple(self._yaml.named(name))

    def backward_of(self, name: str) -> tuple[Operator, ...]:
        """The definitions that name this operator as their forward one."""
        return tuple(self._yaml.backward_of(name))

    def names(self) -> tuple[str, ...]:
        """Every operator's name, and every op type."""
        return _distinct([*self._yaml.names(), *self._modern, *self.signatures.op_types()])

    def name_of(self, op_type: str) -> str:
        return self._modern.get(op_type, op_type)

    def legacy_names(self, name: str) -> tuple[str, ...]:
        return self._legacy.get(name, ())

    def argument(self, operator: Operator, legacy: str) -> str:
        """The operator's name for the argument that programs call `legacy` (`X`, `Out@GRAD`)."""
        stem, *grads = legacy.split("@")
        wanted = self.compat.arguments(operator.name).get(stem, stem) + "_grad" * len(grads)
        own = (*operator.inputs, *operator.attributes, *operator.outputs)
        if wanted in own:
            return wanted
        return next((name for name in own if squeezed(name) == squeezed(wanted)), legacy)

    def has_read_shapers(self, kernel: str) -> bool:
        """Whether an answer about this kernel may rest on the fluid operators."""
        return kernel in self._shapers

    @cached_property
    def _yaml(self) -> Definitions:
        return Definitions(self._tree)

    @cached_property
    def compat(self) -> Compat:
        return Compat(self._tree)

    @cached_property
    def signatures(self) -> Signatures:
        return Signatures(self._tree)

    @cached_property
    def _modern(self) -> dict[str, str]:
        return {**dict(reversed(self.signatures.base_names)), **self.compat.modern}

    @cached_property
    def _legacy(self) -> dict[str, tuple[str, ...]]:
        legacy: dict[str, tuple[str, ...]] = {}
        for op_type, name in sorted(self._modern.items()):
            if op_type != name:
                legacy[name] = (*legacy.get(name, ()), op_type)
        return legacy

    def _bind(self, signature: Signature) -> Operator:
        """The definition of a signature's operator, with the arguments of its kernel."""
        name = self.name_of(signature.op_type)
        defined = (op for op in self._yaml.named(name) if op.kernels)
        operator = next(defined, None) or Operator(
            name,
            signature.location,
            Mode.STATIC,
            inputs=signature.inputs,
            attributes=signature.attributes,
            outputs=signature.outputs,
        )
        arguments = (*signature.inputs, *signature.attributes)
        return replace(
            operator,
            by_signature=True,
            kernels=_distinct([*operator.kernels, signature.kernel]),
            kernel_parameters=tuple(self.argument(operator, legacy) for legacy in arguments),
            kernel_outputs=tuple(self.argument(operator, legacy) for legacy in signature.outputs),
        )

    def static_definition(self, op_type: str, kernel: str) -> Operator | None:
        """The definition that static graphs use, even if it names another of its kernels."""
        signed = [found for found in self.signatures.of_kernel(kernel) if found.op_type == op_type]
        named = [op for op in self.for_kernel(kernel) if op.name == self.name_of(op_type)]
        return min([*named, *map(self._bind, signed)], key=lambda op: op.mode, default=None)

    def _shaper(self, op_type: str, kernel: str) -> Shaper | None:
        operator = self.static_definition(op_type, kernel)
        declared = operator.infer_meta if operator else None
        fluid = self.fluid.find(op_type)
        if fluid is None:
            if operator is None or (declared is None and self._is_mere_alias(op_type)):
                return None
            return Shaper(op_type, operator.location, operator, declared)
        if fluid.method:
            return Shaper(
                op_type, fluid.location, operator, declared, fluid.method, called=fluid.called
            )
        signatures = tuple(self.signatures.of_op_type(op_type))
        return Shaper(op_type, fluid.location, operator, fluid.infer_meta, None, True, signatures)

    def _is_mere_alias(self, op_type: str) -> bool:
        """Whether only a signature speaks of an op type: no YAML defines the operator."""
        return not self._yaml.named(self.name_of(op_type))


def _distinct(items: Iterable[_T]) -> tuple[_T, ...]:
    return tuple(dict.fromkeys(items))
