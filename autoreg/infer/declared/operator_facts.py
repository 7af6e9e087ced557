"""What an operator's definition settles about the arguments of its kernel and its InferMeta."""

import re
from collections.abc import Iterator
from functools import cached_property

from autoreg.infer.declared.cases import ArgumentCase
from autoreg.infer.domain import terms
from autoreg.infer.domain.terms import KERNEL, Term
from autoreg.infer.domain.values import Held
from autoreg.infer.kernels.entry import Formal
from autoreg.infer.kernels.infer_meta_runs import Bound
from autoreg.infer.kernels.inputs import by_operator_name
from autoreg.infer.kernels.outcomes import Outcome
from autoreg.infer.models.meta_tensors import CLASS_TESTS, class_test
from autoreg.model.dtypes import DType
from autoreg.model.operators import Operator


class OperatorFacts:
    """Arguments go by their names in a run. `operator` is None where no YAML defines one.

    `bound` is its InferMeta, if that is what the kernel is compared with.
    """

    def __init__(self, kernel: Outcome, bound: Bound | None, operator: Operator | None) -> None:
        self._kernel, self._operator = kernel, operator
        self._passed = bound.arguments if bound else ()
        self._formals = {each.name: each.parameter for each in self._passed}
        self._formals |= {each.name: each for each in kernel.entry.formals}

    @cached_property
    def arguments(self) -> frozenset[str]:
        """What a program chooses: the inputs and attributes."""
        return frozenset(
            name
            for name, formal in self._formals.items()
            if formal.role in ("input", "attribute") and formal.type.name != "MetaConfig"
        )

    @cached_property
    def outputs(self) -> frozenset[str]:
        return frozenset(name for name, each in self._formals.items() if each.role == "output")

    @cached_property
    def labels(self) -> dict[str, str]:
        """The names that users know: the operator's, or else those of the source."""
        entry, operator = self._kernel.entry, self._operator
        named = by_operator_name(entry, operator) if operator else {}
        if operator and len(operator.outputs) == len(entry.having("output")):
            named |= zip(operator.outputs, entry.having("output"), strict=True)
        return (
            {name: formal.name for name, formal in self._formals.items()}
            | {formal.name: name for name, formal in named.items()}
            | {each.name: each.spelling for each in self._passed if each.spelling}
        )

    @cached_property
    def dtypes(self) -> list[DType]:
        """The kernel dtypes with which the operator can run."""
        reached = self._kernel.state.dtypes if self._kernel.state else ()
        fixed = self._operator and self._operator.fixed_dtype
        registered = self._kernel.machine.target.dtypes
        return [each for each in registered if each in reached and fixed in (None, each)]

    @property
    def is_backward(self) -> bool:
        return bool(self._operator and self._operator.forward)

    @cached_property
    def selectors(self) -> list[Term]:
        """The argument that `data_type` names, though the kernel may not get it."""
        named = self._operator.data_type[:1] if self._operator else ()
        return [
            terms.argument("input" if formal.role == "input" else "attr", name)
            for name, formal in self._formals.items()
            if self.labels[name] in named
            and (formal.role == "input" or formal.type.name == "DataType")
        ]

    @cached_property
    def selector(self) -> str | None:
        """An argument that is known to have the kernel's dtype."""
        names = [each.args[0] for each in self.selectors]
        for formal in self._kernel.entry.having("input"):
            held = self._kernel.given.contents.get(formal.name)
            names += [formal.name] if isinstance(held, Held) and held.dtype is KERNEL else []
        return names[0] if names else None

    @property
    def selector_label(self) -> str | None:
        return self.selector and self.labels[self.selector]

    def settled(self, output: Formal, dtype: DType) -> ArgumentCase:
        """What holds in every case in which the kernel of this dtype has this output."""
        own = dict.fromkeys([KERNEL, *self.selectors], terms.dtype(dtype))
        present = (terms.argument("given", each) for each in (output.name, *self._origins(output)))
        return {**own, **dict.fromkeys(present, True), **self._surroundings}

    @cached_property
    def _surroundings(self) -> ArgumentCase:
        """The classes of the kernel's tensors, and whether it is oneDNN's."""
        found: ArgumentCase = {}
        for each in self._passed:
            if each.parameter.type.name == "MetaConfig":
                flag = terms.compound(
                    ".", terms.argument("attr", each.name), "is_run_mkldnn_kernel"
                )
                found[flag] = self._kernel.machine.target.context == "OneDNNContext"
            elif each.source and each.source.kind not in ("", "TensorBase", "ExtendedTensor"):
                for method, kind in CLASS_TESTS.items():
                    found[class_test(each.name, method)] = each.source.kind == kind
        return found

    def companions(self, output: Formal) -> list[str]:
        """The optional inputs without which an output may be missing, though none is its own."""
        operator, label = self._operator, self.labels[output.name]
        is_sure = operator and label in operator.outputs and label not in operator.optional
        if self._origins(output) or (is_sure and not self.is_backward):
            return []
        return list(self._optional())

    def _origins(self, output: Formal) -> list[str]:
        """The optional input that an output is the gradient or the new value of, if any."""
        label = self.labels[output.name]
        source = self._operator and self._operator.inplace.get(label)
        source = source or re.sub(r"_(grad|out)$", "", label)
        return [name for name in self._optional() if self.labels[name] == source]

    def _optional(self) -> Iterator[str]:
        yield from (each.name for each in self._kernel.entry.having("input") if each.optional)
        for each in self._passed:
            if each.parameter.role == "input" and each.may_be_absent and not each.source:
                yield each.name
