"""Finding an operator's InferMeta, and running it on the kernel's own arguments."""

from dataclasses import replace

from autoreg.cxx import spelling
from autoreg.infer import logic, names, runs, terms
from autoreg.infer.entry import Entry, Formal, Given, entry_of
from autoreg.infer.inputs import by_operator_name
from autoreg.infer.machine import GiveUp, Machine
from autoreg.infer.scopes import Scope
from autoreg.infer.terms import Value
from autoreg.infer.values import Functions, Held
from autoreg.infer.world import Target, World
from autoreg.model.operators import Operator
from autoreg.model.places import Evidence


def find(world: World, target: Target, function: str, sparse: bool = False) -> Entry | None:
    """The definition of an InferMeta function, under its own parameter names."""
    name = spelling.name(function)
    if name is None:
        return None
    paths = world.may_define(name.word, "CPUContext", "paddle/", "")
    for path in (each for each in paths if "infermeta" in each or "infer_meta" in each):
        namespace = ("phi", "sparse") if sparse else ("phi",)
        m = Machine(world, target, Scope({}, world.unit(path), namespace))
        found = runs.guarded(m, lambda m=m: names.resolve(m, name))  # type: ignore[misc]
        if isinstance(found, Functions) and any(each.body >= 0 for each in found.declarations):
            return runs.guarded(m, lambda m=m, found=found: entry_of(m, found))  # type: ignore[misc]
    return None


def in_kernel_terms(meta: Entry, kernel: Entry, operator: Operator | None) -> Entry:
    """`meta` with each parameter named as the kernel's that gets the same argument.

    Without an operator that lists them, InferMeta takes the kernel's arguments in order. A
    parameter that the kernel lacks gets a name that starts with `meta_`.
    """
    arguments = [each for each in kernel.formals if each.role in ("input", "attribute")]
    sources: list[Formal | None] = list(arguments)
    if operator and operator.infer_meta_parameters and operator.kernel_parameters:
        sources = list(map(by_operator_name(kernel, operator).get, operator.infer_meta_parameters))
    queues = {False: iter(sources), True: iter(kernel.having("output"))}
    formals = []
    for formal in meta.formals:
        source = next(queues[formal.role == "output"], None)
        if source is None or source.role != formal.role:
            formals.append(replace(formal, name=f"meta_{formal.name}", optional=True))
        else:
            formals.append(replace(formal, name=source.name, optional=source.optional))
    return replace(meta, formals=tuple(formals))


def initial_contents(
    world: World, target: Target, kernel_name: str, kernel: Entry, given: Given
) -> dict[str, Value]:
    """What each output holds before the kernel runs: InferMeta's dtype, or its in-place input's."""
    operators = world.checkout.operators
    known = operators.for_kernel(kernel_name)
    named = [(each.infer_meta, each) for each in known if each.infer_meta]
    named = named or [
        (each.infer_meta, None) for each in operators.shapers(kernel_name) if each.infer_meta
    ]  # type: ignore[misc]
    contents = _in_place(kernel, known, given)
    is_sparse = any(each.kind.startswith("Sparse") for each in kernel.formals)
    for function, operator in named[:1]:
        try:
            if meta := find(world, target, function, is_sparse):
                meta = in_kernel_terms(meta, kernel, operator)
                outcome = runs.run(world, target, meta, Given(given.contents))
                for formal, content in zip(meta.having("output"), outcome.contents, strict=True):
                    content = _before_the_kernel(content, formal, contents.get(formal.name))
                    contents[formal.name] = content
        except GiveUp:
            continue
    return contents


def _in_place(kernel: Entry, operators: tuple[Operator, ...], given: Given) -> dict[str, Value]:
    contents: dict[str, Value] = {}
    for operator in operators[:1]:
        formals = by_operator_name(kernel, operator)
        for output, formal in zip(operator.outputs, kernel.having("output"), strict=False):
            if source := formals.get(operator.inplace.get(output, "")):
                why = Evidence(operator.location, f"it is input `{source.name}`, changed in place")
                own = given.contents.get(source.name) or Held(
                    terms.argument("input", source.name), True
                )
                contents[formal.name] = logic.mapped(
                    own, lambda held, why=why: Held(held.dtype, False, why)
                )  # type: ignore[attr-defined,misc]
    return contents


def _before_the_kernel(content: Value, output: Formal, otherwise: Value) -> Value:
    def unwritten(held: Value) -> Value:
        assert isinstance(held, Held)
        return replace(held, written=False) if held.written else otherwise or held

    if isinstance(content, terms.Term) and content.args[0] == terms.argument("given", output.name):
        content = content.args[1]
    return logic.mapped(content, unwritten)
