"""Finding an operator's InferMeta, and running it on the kernel's own arguments."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial

from autoreg.cxx import spelling
from autoreg.cxx.outline import Declaration
from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.scopes import Scope
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import Functions, Held
from autoreg.infer.kernels import infer_meta_arguments, runs
from autoreg.infer.kernels.entry import EntryPoint, Formal, Given, entry_of
from autoreg.infer.kernels.inputs import in_place
from autoreg.infer.resolve import names
from autoreg.infer.runtime.signals import GiveUp
from autoreg.infer.runtime.world import BuildTarget, World
from autoreg.model.operators import Operator, Shaper
from autoreg.model.places import Evidence

FOLDER = "paddle/phi/infermeta"


@dataclass(frozen=True, slots=True)
class Bound:
    """An InferMeta function, and the kernel's parameter that gets the same argument as each of its.

    A source is None for a parameter that the kernel lacks.
    """

    world: World
    target: BuildTarget
    entry: EntryPoint
    sources: tuple[Formal | None, ...]

    @property
    def definition(self) -> Declaration | None:
        defined = (each for each in self.entry.functions.declarations if each.body >= 0)
        return next((each for each in defined if each.place == self.entry.place), None)

    def pairs(self) -> Iterator[tuple[Formal, Formal | None]]:
        return zip(self.entry.formals, self.sources, strict=True)

    def run(self, given: Given) -> Mapping[str, Value] | None:
        """What each output holds afterwards, by the kernel's names. None if every path throws."""
        formals, values = [], dict(given.values)
        for formal, source in self.pairs():
            name = source.name if source else f"meta_{formal.name}"
            formals.append(replace(formal, name=name, optional=not source or source.optional))
            if source and (formal.type.name == "DataType") != (source.type.name == "DataType"):
                convert = to_code if source.type.name == "DataType" else logic.from_proto
                values[name] = convert(values.get(name, terms.argument("attr", name)))
        entry = replace(self.entry, formals=tuple(formals))
        outcome = runs.run(self.world, self.target, entry, replace(given, values=values))
        outputs = (formal.name for formal in entry.having("output"))
        return dict(zip(outputs, outcome.contents, strict=True)) if outcome.state else None


def to_code(dtype: Value) -> Value:
    """The `proto::VarType` code of a `DataType` attribute; -1 stands for `UNDEFINED`."""
    if isinstance(dtype, Term) and dtype.op == "dtype":
        return logic.PROTO_CODES.get(dtype.args[0], -1)
    return terms.compound("proto", dtype)


def bind(
    world: World, target: BuildTarget, kernel_name: str, kernel: EntryPoint, shaper: Shaper
) -> Bound:
    """The shaper's InferMeta. Raises GiveUp if it can't be read."""
    entry = find(world, target, shaper.infer_meta or "")
    if entry is None:
        note = f"the source of `{shaper.infer_meta}` can't be found"
        raise GiveUp(Evidence(shaper.location, note))
    return Bound(
        world, target, entry, infer_meta_arguments.sources(entry, kernel, kernel_name, shaper)
    )


def find(world: World, target: BuildTarget, function: str) -> EntryPoint | None:
    """The definition of an InferMeta function, under its own parameter names."""
    name = spelling.name(function)
    for path in _files_for(world, name.word) if name else ():
        assert name is not None
        m = runs.new_machine(world, target, Scope({}, world.unit(path), ("phi",)))
        found = runs.guarded(m, partial(names.resolve, m, name))
        if isinstance(found, Functions) and any(each.body >= 0 for each in found.declarations):
            return runs.guarded(m, partial(entry_of, m, found))
    return None


def _files_for(world: World, word: str) -> Iterator[str]:
    """Source files first; a few InferMeta functions are inline."""
    paths = world.may_define(word, "CPUContext", "paddle/", "")
    yield from (path for path in paths if "infermeta" in path or "infer_meta" in path)
    headers = (world.checkout.paddle or world.checkout.tree).files(FOLDER)
    yield from (
        each for each in headers if each.endswith(".h") and word.encode() in world.read(each)
    )


def initial_contents(
    world: World, target: BuildTarget, kernel_name: str, kernel: EntryPoint, given: Given
) -> dict[str, Value]:
    """What each output holds before the kernel runs: InferMeta's dtype, or its in-place input's."""
    operators = world.checkout.operators
    known = operators.for_kernel(kernel_name)
    contents = _in_place(kernel, known, given)
    shapers = [Shaper.of(each) for each in known if each.infer_meta]
    shapers = shapers or [each for each in operators.shapers(kernel_name) if each.infer_meta]
    if not shapers:
        return contents
    try:
        after = bind(world, target, kernel_name, kernel, shapers[0]).run(Given(given.contents))
    except GiveUp:
        return contents
    for name, content in (after or {}).items():
        contents[name] = _before_the_kernel(content, name, contents.get(name))
    return contents


def _in_place(
    kernel: EntryPoint, operators: tuple[Operator, ...], given: Given
) -> dict[str, Value]:
    contents: dict[str, Value] = {}
    for operator in operators[:1]:
        for output, source in in_place(kernel, operator).items():
            why = Evidence(operator.location, f"it is input `{source}`, changed in place")
            own = given.contents.get(source, Held(terms.argument("input", source), True))
            contents[output] = logic.mapped(own, partial(_unwritten, why))
    return contents


def _unwritten(why: Evidence, held: Value) -> Value:
    assert isinstance(held, Held)
    return Held(held.dtype, False, why)


def _before_the_kernel(content: Value, output: str, otherwise: Value) -> Value:
    def unwritten(held: Value) -> Value:
        assert isinstance(held, Held)
        return replace(held, written=False) if held.written else otherwise or held

    if isinstance(content, Term) and content.args[0] == terms.argument("given", output):
        content = content.args[1]
    return logic.mapped(content, unwritten)
