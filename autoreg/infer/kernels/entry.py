"""The function that a run starts in, and symbolic arguments for it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial

from autoreg.cxx import spelling
from autoreg.cxx.buffer import Buffer
from autoreg.cxx.outline import Declaration
from autoreg.cxx.syntax import Parameter
from autoreg.infer.domain import terms
from autoreg.infer.domain.terms import Predicate, Value
from autoreg.infer.domain.values import (
    META,
    TENSOR_TYPES,
    Argument,
    Cell,
    Functions,
    Held,
    Instance,
    Pointer,
    Tensor,
    Type,
    Vector,
    element,
)
from autoreg.infer.resolve import linking, names, overloads, templates
from autoreg.infer.resolve.overloads import accepts
from autoreg.infer.runtime.call_summaries import Summaries
from autoreg.infer.runtime.input_observations import Observations
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.signals import GiveUp
from autoreg.model.places import Evidence, Location
from autoreg.model.registrations import Form, Registration

_SPARSE_PARTS = {"SparseCooTensor": ("indices",), "SparseCsrTensor": ("crows", "cols")}


@dataclass(frozen=True, slots=True)
class Formal:
    """A parameter. `role` is "context", "input", "attribute" or "output".

    `kind` is a tensor's class.
    """

    name: str
    role: str
    spelling: str
    place: Location
    type: Type
    kind: str = ""
    many: bool = False
    optional: bool = False


@dataclass(frozen=True, slots=True)
class EntryPoint:
    functions: Functions
    formals: tuple[Formal, ...]
    place: Location
    summaries: Summaries = field(default_factory=dict, compare=False)

    def having(self, role: str) -> list[Formal]:
        return [each for each in self.formals if each.role == role]


@dataclass(frozen=True, slots=True)
class Given:
    """What is settled before a run, by parameter name. Anything else is a named unknown.

    `contents` are those of inputs and outputs, `values` those of attributes, and `present` says
    whether optional inputs and outputs are there. `wanted` is the Focus's, `facts` the path's.
    `in_place` names the input that an output is, by the output's name.
    """

    contents: Mapping[str, Value] = field(default_factory=dict)
    values: Mapping[str, Value] = field(default_factory=dict)
    present: Mapping[str, Predicate] = field(default_factory=dict)
    wanted: frozenset[object] = frozenset()
    facts: Mapping[object, Value] = field(default_factory=dict)
    in_place: Mapping[str, str] = field(default_factory=dict)
    every_statement: bool = False  # whether none may be skipped


def kernel_entry(m: Machine, registration: Registration) -> EntryPoint:
    """The function that a registration names, as its macro instantiates it."""
    m.move_to(registration.location)
    file = registration.location.file
    spelled = m.program.expand(Buffer(registration.function, m.place), file, m.build.takes).text
    name = spelling.name(" ".join(spelled.split()))
    found = names.resolve(m, name) if name else None
    if name and not isinstance(found, Functions):
        found = linking.declared_elsewhere(m, name)
    if not isinstance(found, Functions):
        problem = m.program.files[file].problem
        what = f"it registers `{registration.function}`"
        raise GiveUp(
            problem or m.world.missing(m.scope.unit, m.place, what, name=name.word if name else "")
        )
    context = Type(m.target.context)
    explicit = {
        Form.TEMPLATE: (element(terms.KERNEL), context),
        Form.C_API: (element(terms.KERNEL),),
        Form.ANY_BACKEND: (context,),
    }.get(registration.form)
    return entry_of(m, replace(found, explicit=found.explicit or explicit))


def entry_of(m: Machine, functions: Functions) -> EntryPoint:
    explicit = functions.explicit or ()
    heads = {each: m.program.head(each, m.build) for each in functions.declarations}

    def suitability(declaration: Declaration) -> tuple[bool, ...]:
        head = heads[declaration]
        needed = sum(each.default is None and not each.pack for each in head.template)
        fits = overloads.accepts(head.template, explicit) and needed <= len(explicit)
        return fits, bool(head.templates and not head.template), declaration.body >= 0

    best = max(map(suitability, heads))
    declaration = names.in_this_build(m, [d for d in heads if suitability(d) == best])[0]
    head, scope = heads[declaration], functions.scope.child()
    scope.namespace = declaration.namespace
    m.within(scope, lambda: templates.bind(m, head.template, explicit))
    formals = tuple(
        m.within(scope, partial(_formal, m, each, at, head.buffer))
        for at, each in enumerate(head.parameters)
    )
    return EntryPoint(functions, formals, declaration.place)


def _formal(m: Machine, parameter: Parameter, position: int, buffer: Buffer) -> Formal:
    place = buffer.place(parameter.offset)
    name = parameter.name or f"parameter{position}"
    assert parameter.type is not None
    kind = inner = names.type_of(m, parameter.type)
    formal = Formal(name, "attribute", parameter.spelling, place, kind)
    if kind.is_context or (not position and parameter.type.word.endswith("Context")):
        return replace(formal, role="context")
    wrappers = []
    while inner.name in ("optional", "vector") and inner.arguments:
        wrappers.append(inner.name)
        inner = names.as_type(m, inner.arguments[0])
    if inner.name not in TENSOR_TYPES:
        if not kind.pointers or parameter.type.const:
            return formal
        inner = Type("ExtendedTensor", pointers=1)  # a phi::ExtendedTensor of some other name
    const = "const" in parameter.spelling.rpartition("<")[2].partition("*")[0].split()
    role = "output" if inner.pointers and not const and "optional" not in wrappers else "input"
    many, optional = "vector" in wrappers, "optional" in wrappers
    return replace(formal, role=role, kind=inner.name, many=many, optional=optional)


def is_unused(m: Machine, entry: EntryPoint, formal: Formal) -> bool:
    """Whether the function has a definition here, and none names this parameter."""
    at = entry.formals.index(formal)
    build = replace(m.target, forks=False).build_in(m.scope.unit.file)
    explicit = entry.functions.explicit or ()
    heads = {d: m.program.head(d, build) for d in entry.functions.declarations if d.body >= 0}
    meant = [d for d, h in heads.items() if h.is_specialisation or accepts(h.template, explicit)]
    return bool(meant) and not any(
        parameter.name in m.program.body(each, build).words
        for each in meant
        for parameter in heads[each].parameters[at : at + 1]
    )


def enter(m: Machine, entry: EntryPoint, given: Given) -> tuple[list[Argument], list[Tensor]]:
    """Put a new Machine before the call. Gives its arguments, and the outputs among them."""
    m.move_to(entry.place)
    m.state.facts.update(given.facts)
    arguments, outputs = _arguments(m, entry, given)
    is_typed = element(terms.KERNEL) in (entry.functions.explicit or ())
    known = [each.dtype for each in given.contents.values() if isinstance(each, Held)]
    inputs = Observations(
        entry.place.file, given.in_place, terms.KERNEL in known, [] if is_typed else outputs
    )
    for formal, (value, *_) in zip(entry.formals, arguments, strict=True):
        if formal.role == "attribute" and formal.type.name == "DataType":
            inputs.declare_dtype_attribute(value)
        elif formal.type.dtype is terms.dtype("bool") and type(value) is terms.Term:
            inputs.flags.add(value)
    inputs.attributes.update(each.name for each in entry.having("attribute"))
    m.begin(inputs, entry.summaries)
    return arguments, outputs


def _arguments(m: Machine, entry: EntryPoint, given: Given) -> tuple[list[Argument], list[Tensor]]:
    arguments, outputs = [], []
    for formal in entry.formals:
        if formal.role == "context":
            named = formal.type.is_context and formal.type.name not in ("Context", "DeviceContext")
            value: Value = Instance(formal.type if named else Type(m.target.context))
        elif formal.role == "attribute":
            value = given.values.get(formal.name, terms.argument("attr", formal.name))
        else:
            tensor = _tensor(formal, given)
            outputs += [tensor] if formal.role == "output" else []
            value = _wrapped(formal, tensor, given)
        arguments.append(Argument(value))
    return arguments, outputs


def _tensor(formal: Formal, given: Given) -> Tensor:
    name, is_input = formal.name, formal.role == "input"

    def make(label: str) -> Tensor:
        dtype = terms.argument("input" if is_input else "initial", label)
        why = Evidence(formal.place, f"the dtype of input `{label}`") if is_input else None
        cell = Cell(given.contents.get(label) or Held(dtype, is_input, why))
        return Tensor(cell, formal.kind, formal.role, label, is_input, frozenset([name]))

    tensor = make(name)
    for part in _SPARSE_PARTS.get(formal.kind, ()) if is_input else ():
        tensor.parts[part] = make(f"{name}.{part}").view("DenseTensor")
    if formal.kind in _SPARSE_PARTS and not is_input:
        tensor.parts[META] = make(name).view("DenseTensor")
    return tensor


def _wrapped(formal: Formal, tensor: Tensor, given: Given) -> Value:
    """A tensor in the pointer, vector or optional that the parameter has around it."""
    may_lack = formal.optional or formal.role == "output"
    present = given.present.get(
        formal.name, terms.argument("given", formal.name) if may_lack else True
    )
    if formal.many:
        item = Pointer(tensor, present if formal.role == "output" else True)
        vector = Vector([item], Type(formal.kind, pointers=1), deps=tensor.deps)
        return Pointer(vector, present, optional=True) if formal.type.name == "optional" else vector
    if formal.kind == "MetaTensor" and not formal.type.pointers and formal.type.name != "optional":
        tensor.present = present
        return tensor
    wrapped = formal.type.pointers or formal.optional
    return Pointer(tensor, present, not formal.type.pointers) if wrapped else tensor
