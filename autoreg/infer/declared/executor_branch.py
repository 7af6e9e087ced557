"""Runs one of the executor's `op_type` branches on a kernel's own arguments."""

from dataclasses import dataclass

from autoreg.cxx import preprocess
from autoreg.cxx.buffer import Buffer
from autoreg.cxx.lexer import blank_literals, decode, line_of
from autoreg.cxx.outline import Kind
from autoreg.cxx.statements import read_body
from autoreg.cxx.syntax import Compound
from autoreg.infer.declared.program_arguments import Lookup, ProgramArguments
from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.scopes import Scope
from autoreg.infer.domain.terms import Value
from autoreg.infer.domain.values import Cell, Functions, Held
from autoreg.infer.evaluate import statements
from autoreg.infer.kernels import runs
from autoreg.infer.kernels.entry import Given
from autoreg.infer.runtime import tensor_dtypes
from autoreg.infer.runtime.build_target import BuildTarget
from autoreg.infer.runtime.call_sites import CallSite, NativeObject
from autoreg.infer.runtime.focus import Focus
from autoreg.infer.runtime.machine import Machine
from autoreg.infer.runtime.signals import GiveUp, PathEnds
from autoreg.infer.runtime.world import World
from autoreg.model.places import Evidence, Location
from autoreg.paddle.executor.branches import ExecutorBranch

# The executor's own source for these digs through variables that don't exist here.
_PRIMITIVES = """
auto GetInputDType = [](auto& context, auto name) { return context.InputDType(name); };
auto InputExisted = [](auto& context, auto name) { return context.HasInput(name); };
"""
_WITHOUT_SOURCE = {
    "InferDTypeFromAttr": """
auto InferDTypeFromAttr = [](auto& op, auto& context, auto name) {
  return TransToPhiDataType(op.Attr<int>(name));
};
"""
}


@dataclass(frozen=True, slots=True)
class BranchUse:
    """A branch as one op type runs it, perhaps with `code` in place of its body.

    A use that `is_new` isn't trusted to ask only for the dtypes of inputs that are there.
    """

    branch: ExecutorBranch
    op_type: str
    code: str | None = None
    is_new: bool = False


class _Arguments(NativeObject):
    """Stands for both `op` and `runtime_ctx`."""

    def __init__(self, lookup: Lookup, given: Given, is_new: bool) -> None:
        self._arguments = ProgramArguments(lookup, given)
        self._is_new = is_new

    def call(self, m: Machine, site: CallSite) -> Value:
        name = next(iter(site.values), None)
        read = {
            "Attr": self._arguments.attribute,
            "InputDType": self._arguments.input_dtype,
            "HasInput": self._arguments.presence,
        }.get(site.word)
        if not read or not isinstance(name, str):
            return terms.opaque()
        is_risky = self._is_new and site.word == "InputDType" and self._arguments.lookup(name)
        if is_risky and not m.state.decide(logic.truth(self._arguments.presence(name))):
            raise GiveUp(m.evidence(f"`{name}` may be absent here"))
        return read(name)


def run_branch(
    world: World, target: BuildTarget, use: BranchUse, lookup: Lookup, given: Given
) -> Value:
    """What the branch leaves as the output's dtype, in a Held. None if it throws."""
    branch, span = use.branch, use.branch.body
    unit = world.unit(span.file)
    scope = Scope({}, unit, unit.namespace_at(span.start))
    result, arguments = Cell(terms.UNDEFINED), Cell(_Arguments(lookup, given, use.is_new))
    _bind_helpers(world, scope)
    prelude = _PRIMITIVES + "".join(v for k, v in _WITHOUT_SOURCE.items() if k not in scope.names)
    text = decode(world.read(span.file))
    place = Location(span.file, line_of(text, span.start))
    m = runs.new_machine(world, target, scope, Focus(eager=True))
    m.move_to(place)

    def run() -> None:
        _execute(m, prelude.replace("\n", " "), place)
        scope.names.update(op=arguments, runtime_ctx=arguments, op_type=Cell(use.op_type))
        scope.names[branch.variable] = result
        _execute(m, use.code or text[span.start : span.end], place)

    try:
        runs.guarded(m, run)
    except PathEnds:
        return None
    m.move_to(branch.location)
    why = Evidence(branch.location, "this branch gives the dtype, in place of InferMeta")
    return Held(
        logic.mapped(m.read(result), lambda each: tensor_dtypes.as_dtype(m, each)), True, why
    )


def _bind_helpers(world: World, scope: Scope) -> None:
    """Give the file's own functions this scope, so that they see the primitives too."""
    for declaration in world.program.file(scope.unit.file).declarations:
        if declaration.kind is Kind.FUNCTION and declaration.body >= 0:
            overloads = scope.names.setdefault(declaration.name, Functions([], scope))
            assert isinstance(overloads, Functions)
            overloads.declarations.append(declaration)


def _execute(m: Machine, code: str, place: Location) -> None:
    """Run statements in the Machine's own scope."""
    buffer = preprocess.clean(Buffer(blank_literals(f"{{{code}}}"), place), m.program.dialect)
    block = read_body(buffer).form
    assert isinstance(block, Compound)
    for statement in block.statements:
        statements.execute(m, statement)
