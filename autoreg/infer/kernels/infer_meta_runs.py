"""Running an operator's InferMeta on the kernel's own arguments."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial

from autoreg.cxx.outline import Declaration
from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import Held
from autoreg.infer.kernels import runs
from autoreg.infer.kernels.entry import EntryPoint, Given
from autoreg.infer.kernels.infer_meta_arguments import Passed, passed_to
from autoreg.infer.kernels.infer_meta_lookup import ANY_BACKEND, find
from autoreg.infer.kernels.infer_meta_memory import remembered
from autoreg.infer.kernels.inputs import in_place
from autoreg.infer.kernels.outcomes import Outcome
from autoreg.infer.runtime.build_target import BuildTarget
from autoreg.infer.runtime.focus import THOROUGH
from autoreg.infer.runtime.signals import GiveUp
from autoreg.infer.runtime.world import World
from autoreg.model.operators import Operator, Shaper
from autoreg.model.places import Evidence

_BY_BACKEND = re.compile(r"#\s*if|InferMeta\s*\(")  # in the body, or in another that it calls


@dataclass(frozen=True)
class Bound:
    """An InferMeta function, and the arguments that an operator gives it."""

    world: World
    target: BuildTarget
    entry: EntryPoint
    arguments: tuple[Passed, ...]

    @property
    def definition(self) -> Declaration | None:
        defined = (each for each in self.entry.functions.declarations if each.body >= 0)
        return next((each for each in defined if each.place == self.entry.place), None)

    def run(self, given: Given) -> Mapping[str, Value] | None:
        """What each output holds afterwards, by the kernel's names. None if every path throws."""
        return held_after(runs.run(self.world, self.target, self._renamed, self._converted(given)))

    def in_general(self, closely: bool) -> Outcome:
        """A run with all outputs present and all else unknown, which serves every backend.

        Unless it looks `closely`, what it skips shows as lost dtypes and open tests.
        """
        outputs = (each.name for each in self._renamed.having("output"))
        wanted = frozenset([THOROUGH] if closely else [])
        given = self._converted(Given(present=dict.fromkeys(outputs, True), wanted=wanted))
        context = self.target.context if self._may_differ_by_backend else ANY_BACKEND.context
        target = replace(ANY_BACKEND, context=context)
        names = tuple((each.name, each.may_be_absent) for each in self.arguments)
        key = self.entry.place, context, names, frozenset(given.values.items()), closely
        run = runs.run if closely else runs.run_once
        return remembered(self.world, key, lambda: run(self.world, target, self._renamed, given))

    @cached_property
    def _renamed(self) -> EntryPoint:
        formals = (
            replace(each.parameter, name=each.name, optional=each.may_be_absent)
            for each in self.arguments
        )
        return EntryPoint(self.entry.functions, tuple(formals), self.entry.place)

    @cached_property
    def _may_differ_by_backend(self) -> bool:
        found = self.definition
        return not found or bool(_BY_BACKEND.search(found.buffer.text, found.body, found.end))

    def _converted(self, given: Given) -> Given:
        """With the YAML's literals, and with dtypes as codes where only one side takes a code."""
        values = dict(given.values)
        for each in self.arguments:
            is_dtype = each.parameter.type.name == "DataType"
            if (literal := each.literal) is not None:
                values[each.name] = literal
            elif each.source and is_dtype != (each.source.type.name == "DataType"):
                value = values.get(each.name, terms.argument("attr", each.name))
                values[each.name] = logic.from_proto(value) if is_dtype else to_code(value)
        return replace(given, values=values)


def held_after(run: Outcome) -> Mapping[str, Value] | None:
    outputs = (formal.name for formal in run.entry.having("output"))
    return dict(zip(outputs, run.contents, strict=True)) if run.state else None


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
    return Bound(world, target, entry, passed_to(entry, kernel, kernel_name, shaper))


def initial_contents(
    world: World,
    target: BuildTarget,
    kernel_name: str,
    kernel: EntryPoint,
    given: Given,
    shaper: Shaper | None = None,
) -> dict[str, Value]:
    """What each output holds before the kernel runs: InferMeta's dtype, or its in-place input's.

    The InferMeta is that of `shaper` or, by default, of the kernel's first definition.
    """
    operators = world.checkout.operators
    contents = _in_place(kernel, operators.for_kernel(kernel_name), given)
    shaper = shaper or next(iter(operators.infer_metas(kernel_name)), None)
    if shaper is None:
        return contents
    try:
        after = bind(world, target, kernel_name, kernel, shaper).run(
            Given(given.contents, given.values)
        )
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
