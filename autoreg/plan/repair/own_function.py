"""A function for the operators that a shared InferMeta doesn't suit.

void ReduceToBoolInferMeta(const MetaTensor& x, bool keep_dim, MetaTensor* out) {
  ReduceInferMeta(x, keep_dim, out);
  out->set_dtype(phi::DataType::BOOL);
}

It is named after its rule where that is short, so that patches made apart add the same lines.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate

from autoreg.cxx import lexer
from autoreg.cxx.outline import Declaration, Kind
from autoreg.infer.runtime.world import World
from autoreg.model.edits import Edit
from autoreg.model.places import Span
from autoreg.plan.edits.speller import UnwritableError
from autoreg.plan.repair.binding import Binding
from autoreg.plan.repair.users import infer_meta_files
from autoreg.plan.repair.uses import Use

_SUFFIX = "InferMeta"


@dataclass(frozen=True, slots=True)
class OwnFunction:
    """`name` is as the YAML has to spell it. There are no `edits` if the function exists."""

    name: str
    body: str
    edits: tuple[Edit, ...]


def own_function(
    world: World, use: Use, binding: Binding, statements: str, gist: str
) -> OwnFunction:
    """A function that calls the InferMeta of `use`, and then runs `statements`."""
    shared = binding.definition
    arguments = [each.parameter.name for each in binding.passed.values()]
    if shared.buffer.rows is not None:
        raise UnwritableError("a macro defines it")
    if any(re.fullmatch(r"parameter\d+", name) for name in arguments):
        raise UnwritableError("one of its parameters has no name")
    body = f"{{\n  {use.function}({', '.join(arguments)});\n{statements}}}"
    scope = use.function.removesuffix(shared.name)
    head = _text(world, shared.file)[shared.start : shared.body]
    for other in _functions(world, shared):
        text = other.buffer.text[other.start : other.end]
        same = _renamed(shared.buffer.text[shared.start : shared.body], shared.name, other.name)
        if other.body >= 0 and "".join(text.split()) == "".join((same + body).split()):
            return OwnFunction(scope + other.name, body, ())
    name = next((each for each in _names(use, shared, gist) if _is_free(world, each)), None)
    if name is None:
        raise UnwritableError("the names that a function of its own could have are taken")
    definition = _renamed(head, shared.name, name) + body
    declared = [each for each in binding.declarations if each.body < 0]
    if not declared:
        return OwnFunction(scope + name, body, (_below(world, shared, definition),))
    if len(declared) > 1 or declared[0].buffer.rows is not None:
        raise UnwritableError("it is overloaded, or declared by a macro")
    header = declared[0]
    declaration = _renamed(_text(world, header.file)[header.start : header.end], shared.name, name)
    edits = (
        _in_order(world, header, name, f"{declaration};"),
        _in_order(world, shared, name, definition),
    )
    return OwnFunction(scope + name, body, edits)


def _names(use: Use, shared: Declaration, gist: str) -> Iterator[str]:
    """Paddle generates `Kernel_nameInferMeta` where InferMeta takes other arguments."""
    operator = use.shaper.operator
    if gist and _SUFFIX in shared.name:
        yield shared.name.replace(_SUFFIX, gist + _SUFFIX, 1)
    stem = "".join(word.title() for word in (operator.name if operator else use.kernel).split("_"))
    differs = operator and operator.infer_meta_parameters != operator.kernel_parameters
    if not (operator and differs and stem in map(str.capitalize, operator.kernels)):
        yield stem + _SUFFIX
    yield f"{stem}Dtype{_SUFFIX}"


def _is_free(world: World, name: str) -> bool:
    word = re.compile(rf"\b{name}\b".encode())
    files = (world.read(path) for path in infer_meta_files(world))
    return not any(name.encode() in data and word.search(data) for data in files)


def _in_order(world: World, beside: Declaration, name: str, code: str) -> Edit:
    """Paddle's order is alphabetical but for some strays, so take the gap that the fewest defy."""
    functions = _functions(world, beside)
    steps = (1 if each.name.lower() < name.lower() else -1 for each in functions)
    scores = list(accumulate(steps))
    if max(scores) < 0 and _is_uncommented(world, functions[0]):
        start = functions[0].start
        return Edit(Span(beside.file, start, start), f"{code}\n\n".encode("latin-1"))
    return _below(world, functions[scores.index(max(scores))], code)


def _is_uncommented(world: World, function: Declaration) -> bool:
    return bool(re.search(r"\n\r?\n\Z", _text(world, function.file)[: function.start]))


def _below(world: World, function: Declaration, code: str) -> Edit:
    text = _text(world, function.file)
    end = function.end + (function.body < 0)
    rest, newline, following = text[end:].partition("\n")
    if lexer.blank_comments(rest).strip() or "/*" in rest:
        return Edit(Span(function.file, end, end), f"\n\n{code}\n".encode("latin-1"))
    end += len(rest + newline)
    is_packed = function.body < 0 and following.partition("\n")[0].strip()
    return Edit(
        Span(function.file, end, end), f"{'' if is_packed else chr(10)}{code}\n".encode("latin-1")
    )


def _functions(world: World, beside: Declaration) -> Sequence[Declaration]:
    """Those of its file that are written out in the same namespace, under the same `#if`."""
    code = beside.buffer.text
    opened = (match.end() - 1 for match in re.finditer(r"\bnamespace\s*\{", code))
    unnamed = [range(brace, lexer.closing(code, brace) or len(code)) for brace in opened]
    return [
        each
        for each in world.program.file(beside.file).declarations
        if each.kind is Kind.FUNCTION and each.buffer.rows is None
        if (each.namespace, each.guards) == (beside.namespace, beside.guards)
        if _SUFFIX in each.name or each.name == beside.name
        if not any(each.start in span for span in unnamed)
    ] or [beside]


def _renamed(head: str, old: str, new: str) -> str:
    return re.sub(rf"\b{old}\b", new, head.replace("\r", ""), count=1)


def _text(world: World, path: str) -> str:
    return lexer.decode(world.read(path))
