"""A kernel's arguments as a program holds them: under their old names, and dtypes as codes."""

from collections.abc import Callable
from dataclasses import dataclass

from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.terms import Value
from autoreg.infer.domain.values import Held
from autoreg.infer.kernels.entry import EntryPoint, Formal, Given
from autoreg.infer.kernels.infer_meta_runs import to_code
from autoreg.infer.kernels.inputs import by_operator_name
from autoreg.model.operators import Operator
from autoreg.paddle.operators import op_makers
from autoreg.paddle.operators.links import Operators
from autoreg.paddle.operators.signatures import names_by_role
from autoreg.paddle.operators.spelling import squeezed

Lookup = Callable[[str], Formal | None]  # the kernel's parameter for an argument's old name


def by_old_name(
    operators: Operators, op_type: str, kernel: str, entry: EntryPoint
) -> dict[str, Formal]:
    """The kernel's parameters, by the exact names that programs have for them, where known."""
    signed = [each for each in operators.signatures.of_op_type(op_type) if each.kernel == kernel]
    listed = [names_by_role(each) for each in signed]
    fluid = operators.fluid.find(op_type)
    made = op_makers.declared_names(operators.fluid, fluid) if fluid and not signed else {}
    if made and all(len(names) == len(entry.having(role)) for role, names in made.items()):
        listed = [made]
    if listed:
        return {
            name: formal
            for each in listed
            for role, names in each.items()
            for name, formal in zip(names, entry.having(role), strict=False)
        }
    operator = operators.static_definition(op_type, kernel)
    own = {each.name: each for each in entry.formals}
    if operator:
        own = by_operator_name(entry, operator)
        own |= zip(operator.outputs, entry.having("output"), strict=False)
    named = {_old_name(operators, operator, name): formal for name, formal in own.items()}
    quoted = op_makers.quoted_words(operators.fluid, fluid) if fluid else []
    spelled = {squeezed(word): word for word in reversed(quoted)}
    return {
        name if name in quoted else spelled.get(squeezed(name), name): formal
        for name, formal in named.items()
        if operator or squeezed(name) in spelled
    }


def _old_name(operators: Operators, operator: Operator | None, name: str) -> str:
    """`x_grad` is `X@GRAD` in a backward operator."""
    if operator is None:
        return name
    renamed = {new: old for old, new in operators.compat.arguments(operator.name).items()}
    if name not in renamed and name.endswith("_grad") and operator.name.endswith("_grad"):
        return _old_name(operators, operator, name.removesuffix("_grad")) + "@GRAD"
    return renamed.get(name, name)


def likely_parameter(
    operators: Operators, op_type: str, kernel: str, entry: EntryPoint, old: str
) -> Formal | None:
    """For code that is in Paddle already, and so can be trusted to have the names right."""
    if found := by_old_name(operators, op_type, kernel, entry).get(old):
        return found
    operator = operators.static_definition(op_type, kernel)
    if operator and (
        found := by_operator_name(entry, operator).get(operators.argument(operator, old))
    ):
        return found
    return next((each for each in entry.formals if squeezed(each.name) == squeezed(old)), None)


@dataclass(frozen=True, slots=True)
class ProgramArguments:
    """What the executor can ask of an operator, in the terms of its kernel's run."""

    lookup: Lookup
    given: Given

    def attribute(self, name: str) -> Value:
        if not (formal := self._formal(name, "attribute")):
            return terms.opaque()
        value = self.given.values.get(formal.name, terms.argument("attr", formal.name))
        return to_code(value) if formal.type.name == "DataType" else value

    def input_dtype(self, name: str) -> Value:
        if not (formal := self._formal(name, "input")):
            return terms.opaque()
        content = self.given.contents.get(formal.name, terms.argument("input", formal.name))
        return logic.mapped(content, lambda each: each.dtype if isinstance(each, Held) else each)

    def presence(self, name: str) -> Value:
        if not (formal := self._formal(name, "input")):
            return terms.opaque()
        present = terms.argument("given", formal.name) if formal.optional else True
        return self.given.present.get(formal.name, present)

    def _formal(self, name: str, role: str) -> Formal | None:
        formal = self.lookup(name)
        return formal if formal and formal.role == role else None
