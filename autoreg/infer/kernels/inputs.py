"""What is known of the dtypes of a kernel's inputs."""

from collections.abc import Iterable, Sequence

from autoreg.infer.domain import terms
from autoreg.infer.domain.state import PathState
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import Held
from autoreg.infer.kernels.entry import EntryPoint, Formal
from autoreg.infer.kernels.outcomes import Outcome
from autoreg.model import dtypes
from autoreg.model.answers import Declared
from autoreg.model.dtypes import DType
from autoreg.model.operators import Operator
from autoreg.model.places import Evidence
from autoreg.model.registrations import Registration


def by_operator_name(entry: EntryPoint, operator: Operator) -> dict[str, Formal]:
    """The kernel's parameters, by the operator's names for them."""
    formals = [each for each in entry.formals if each.role in ("input", "attribute")]
    return dict(zip(operator.kernel_parameters, formals, strict=False))


def in_place(entry: EntryPoint, operator: Operator) -> dict[str, str]:
    """The input that an output is, where the operator works in place. By the kernel's names."""
    formals = by_operator_name(entry, operator)
    return {
        formal.name: source.name
        for output, formal in zip(operator.outputs, entry.having("output"), strict=False)
        if (source := formals.get(operator.inplace.get(output, "")))
    }


def selector(entry: EntryPoint, operators: Sequence[Operator]) -> list[Formal]:
    """The inputs that select the kernel, and so are of its dtype."""
    inputs, named = entry.having("input"), _named_by_data_type(entry, operators)
    if named is None:
        return inputs if len(inputs) == 1 else []
    return [each for each in named if each and each.role == "input"] if len(named) == 1 else []


def _named_by_data_type(
    entry: EntryPoint, operators: Sequence[Operator]
) -> list[Formal | None] | None:
    """In the YAML's order, with None for an argument that the kernel isn't given."""
    operator = next((each for each in operators if each.data_type), None)
    if operator is None:
        return None
    return list(map(by_operator_name(entry, operator).get, operator.data_type))


def selecting_attribute(entry: EntryPoint, operators: Sequence[Operator]) -> dict[str, Value]:
    """With `data_type: dtype` the attribute is T. With `dtype > x` it is T or `UNDEFINED`."""
    formal, *others = _named_by_data_type(entry, operators) or [None]
    if formal is None or formal.role != "attribute":
        return {}
    rivals = ([each] for each in operators if each.data_type)
    if any((_named_by_data_type(entry, each) or [None])[0] != formal for each in rivals):
        return {}
    is_code = formal.type.name != "DataType"
    own: Value = terms.compound("proto", terms.KERNEL) if is_code else terms.KERNEL
    if others and is_code:
        return {}
    if others:
        own = terms.compound("?", _is_undefined(formal), terms.UNDEFINED, own)
    return {formal.name: own}


def _is_undefined(attribute: Formal) -> Term:
    return terms.compound("==", terms.argument("attr", attribute.name), terms.UNDEFINED)


def known_from_the_start(
    registration: Registration, entry: EntryPoint, operators: Sequence[Operator], block: Declared
) -> dict[str, Value]:
    contents: dict[str, Value] = {}
    for formal in selector(entry, operators):
        why = Evidence(formal.place, f"input `{formal.name}` selects the kernel, so has its dtype")
        contents[formal.name] = Held(terms.KERNEL, True, why)
    first, second, *_ = (_named_by_data_type(entry, operators) or []) + [None, None]
    if first and second and second.role == "input" and selecting_attribute(entry, operators):
        why = Evidence(second.place, f"without `{first.name}`, `{second.name}` selects the kernel")
        otherwise = Held(terms.argument("input", second.name), True)
        selecting = Held(terms.KERNEL, True, why)
        contents[second.name] = terms.compound("?", _is_undefined(first), selecting, otherwise)
    for at, formal in enumerate(entry.having("input")):
        table = {
            key: value
            for key, value in block.inputs.get(at, {}).items()
            if value in dtypes.ALL_DTYPES
        }
        if table and formal.name not in contents:
            why = Evidence(
                registration.location, f"the block gives input `{formal.name}` this dtype"
            )
            contents[formal.name] = per_dtype(
                formal.name, {key: (value, why) for key, value in table.items()}
            )
    return contents


def still_open(outcome: Outcome) -> list[str]:
    """The inputs whose dtype an output rests on, and of which nothing is known."""
    return sorted(set(terms.inputs_in(outcome.deps)) - outcome.given.contents.keys())


def known_from_reads(outcome: Outcome, names: Iterable[str] | None = None) -> dict[str, Value]:
    """Typed reads that all agree fix an input's dtype for the whole kernel."""
    m, contents = outcome.machine, {}
    for name in still_open(outcome) if names is None else names:
        fixed = {}
        for dtype in m.target.dtypes:
            reads = [
                (each, why)
                for state, value, why in m.inputs.typed_reads[name]
                if dtype in state.dtypes
                for each in _possible(value, PathState(frozenset([dtype]), {}, state.facts))
            ]
            if len({each for each, _ in reads}) == 1 and reads[0][0] is not None:
                note = f"input `{name}` is {reads[0][1].note}"
                fixed[dtype] = reads[0][0], Evidence(reads[0][1].location, note)
        if fixed:
            contents[name] = per_dtype(name, fixed)
    return contents


def _possible(value: Value, state: PathState) -> list[DType | None]:
    value = state.constant(state.narrow(value))
    if isinstance(value, Term) and value.op == "?":
        return _possible(value.args[1], state) + _possible(value.args[2], state)
    return [value.args[0] if isinstance(value, Term) and value.op == "dtype" else None]


def per_dtype(name: str, table: dict[DType, tuple[DType, Evidence]]) -> Value:
    """An input's content, by the kernel's dtype. It stays a named unknown for the others."""
    groups: dict[Term, tuple[set[DType], Evidence]] = {}
    for key, (value, why) in table.items():
        term = terms.KERNEL if key == value else terms.dtype(value)
        groups.setdefault(term, (set(), why))[0].add(key)
    content: Value = Held(terms.argument("input", name), True)
    for term, (keys, why) in groups.items():
        held, among = Held(term, True, why), terms.among(frozenset(keys))
        content = terms.compound("?", among, held, content) if isinstance(among, Term) else held
    return content
