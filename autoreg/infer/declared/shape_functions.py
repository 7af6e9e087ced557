"""The effects of an operator's InferMeta or hand-written `InferShape`, and the dtypes that such a
method sets."""

from collections.abc import Sequence

from autoreg.cxx.outline import Declaration
from autoreg.infer.declared.program_arguments import ProgramArguments
from autoreg.infer.dimensions import formulas
from autoreg.infer.dimensions.callees import Callees
from autoreg.infer.dimensions.flow import UNSET, Effects
from autoreg.infer.dimensions.formulas import Formula, Symbolic
from autoreg.infer.dimensions.reading import UnreadableError, effects_of
from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.terms import Value
from autoreg.infer.domain.values import Held
from autoreg.infer.kernels.entry import EntryPoint, Formal
from autoreg.infer.runtime.world import World
from autoreg.model.dtypes import ALL_DTYPES
from autoreg.model.operators import Shaper
from autoreg.model.places import Evidence


def of_infer_meta(world: World, entry: EntryPoint, names: Sequence[str] = ()) -> Effects:
    """The arguments go by `names`, or else by the function's own. Raises UnreadableError."""
    defined = (each for each in entry.functions.declarations if each.body >= 0)
    definition = next((each for each in defined if each.place == entry.place), None)
    if definition is None:
        raise UnreadableError(Evidence(entry.place, "this function's body can't be found"))
    arguments = map(_argument, entry.formals, names or [each.name for each in entry.formals])
    return effects_of(Callees(world), definition, list(arguments))


def _argument(formal: Formal, name: str) -> Symbolic:
    if formal.type.name == "MetaConfig":
        return formulas.CONTEXT
    if formal.role != "attribute":
        return formulas.tensor(name)
    return formulas.make("flag" if formal.spelling.split()[-1] == "bool" else "attr", name)


def method_of(world: World, shaper: Shaper) -> Declaration:
    """The definition of a shaper's hand-written method. Raises UnreadableError."""
    owner, _, word = (shaper.method or "").partition("::")
    methods = Callees(world).methods(owner, word, shaper.location.file)
    found = [each for each in methods if each.body >= 0 and each.file == shaper.location.file]
    if len(found) != 1 or found[0].buffer.rows is not None:
        raise UnreadableError(Evidence(shaper.location, "it has no single plain definition"))
    return found[0]


def of_method(world: World, shaper: Shaper) -> Effects:
    """Raises UnreadableError."""
    fluid = world.checkout.operators.fluid.find(shaper.op_type)
    assert fluid is not None
    method = method_of(world, shaper)
    return effects_of(Callees(world, fluid.owner), method, [formulas.CONTEXT], fluid.classes[0])


def dtype_set(effects: Effects, output: str, arguments: ProgramArguments) -> Value:
    """What a method leaves in an output at run time, as the dtype interpreter would hold it."""
    tensor = formulas.tensor(output)
    why = Evidence(effects.place, "this method sets its dtype")

    def held(value: Symbolic) -> Value:
        if choice := formulas.parts(value, "?"):
            test = logic.truth(_term(choice[0], arguments))
            if isinstance(test, bool):
                return held(choice[1] if test else choice[2])
            return terms.compound("?", test, held(choice[1]), held(choice[2]))
        if value is UNSET:
            return Held(terms.UNDEFINED, written=False)
        dtype = _term(value, arguments)
        return Held(dtype if logic.is_dtype(dtype) else terms.lost(why), True, why)

    known: dict[Formula, Symbolic] = {formulas.RUNTIME: 1, formulas.atom("has", tensor): 1}
    dtype = effects.outputs.get(formulas.atom("dtype", tensor), UNSET)
    return held(formulas.substituted(dtype, known))


def _term(value: Symbolic, arguments: ProgramArguments) -> Value:
    if not isinstance(value, Formula):
        is_dtype = isinstance(value, str) and value.lower() in ALL_DTYPES and value.isupper()
        return terms.dtype(str(value).lower()) if is_dtype else value
    if value.op in ("flag", "attr"):
        return arguments.attribute(str(value.args[0]))
    if value.op in ("has", "dtype") and (named := formulas.parts(value.args[0], "tensor")):
        read = arguments.presence if value.op == "has" else arguments.input_dtype
        return read(str(named[0]))
    if value.op not in ("!", "&&", "==", "<", "from_proto"):
        return terms.opaque()
    first, *rest = (_term(each, arguments) for each in value.args)
    if value.op == "!":
        return terms.negation(logic.truth(first))
    if value.op == "&&":
        return terms.both(logic.truth(first), logic.truth(rest[0]))
    return logic.binary(value.op, first, rest[0]) if rest else logic.from_proto(first)
