"""Without Paddle's YAML, no fault may rest on an argument that could be what selects the kernel.

    if (x.dtype() == DataType::FLOAT32) Alloc<float>(out); else Alloc<T>(out);

is dynamic if `x` is any input, and T if the operator says `data_type: x`. A wheel doesn't tell.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from autoreg.infer.domain.terms import KERNEL
from autoreg.infer.domain.values import Held
from autoreg.infer.kernels import conclusions, runs
from autoreg.infer.kernels.analyzer import Analyzer
from autoreg.infer.kernels.entry import Formal
from autoreg.infer.kernels.outcomes import Outcome
from autoreg.infer.runtime.signals import GiveUp
from autoreg.model import rules
from autoreg.model.answers import DYNAMIC, UNKNOWN, Answer, Declared, Output, Table
from autoreg.model.causes import Cause
from autoreg.model.places import Evidence
from autoreg.model.registrations import Registration


def hedged(
    analyzer: Analyzer, registration: Registration, outputs: Sequence[Output], declared: Declared
) -> Sequence[Output]:
    """`outputs`, but for the dynamic answers that the block lacks and the operator may fix."""
    checkout = analyzer.checkout
    if not checkout.is_plugin or (checkout.paddle and not checkout.has_only_headers):
        return outputs
    return [_hedged(analyzer, registration, output, declared) for output in outputs]


def _hedged(
    analyzer: Analyzer, registration: Registration, output: Output, declared: Declared
) -> Output:
    lines = declared.outputs.get(output.index, {})
    doubted = {
        dtype: answer.rule
        for dtype, answer in output.inferred.items()
        if answer.rule and answer.value == DYNAMIC and lines.get(dtype) != DYNAMIC
    }
    if not doubted:
        return output
    kernel = analyzer.outcomes(registration)[0]
    names = {name for rule in doubted.values() for name in _names(rule)}
    if not (suspects := [each for each in _candidates(kernel) if each.name in names]):
        return output
    cause = Cause.HEADERS_ONLY if analyzer.checkout.paddle else Cause.NO_PADDLE
    subject = " or ".join(f"`{each.name}`" for each in suspects)
    note = f"depends on whether {subject} selects the kernel, which Paddle's checkout would tell"
    doubt = Evidence(suspects[0].place, note, cause)
    assumption = Evidence(suspects[0].place, f"assumed that input {subject} selects the kernel")
    is_likely = suspects == kernel.entry.having("input")[:1]
    table, selected = dict(output.inferred), _if_selecting(kernel, suspects, output.index)
    for dtype in doubted:
        other = selected.get(dtype, Answer(UNKNOWN))
        if is_likely and other.value == lines.get(dtype, dtype):
            table[dtype] = Answer(other.value, (*other.evidence, assumption), assumed=True)
        elif other.value != DYNAMIC:
            table[dtype] = Answer(UNKNOWN, (doubt, *table[dtype].evidence))
    return replace(output, inferred=table)


def _candidates(kernel: Outcome) -> Iterator[Formal]:
    """What the YAML's `data_type` can name, of the arguments whose dtype is still open."""
    for formal in kernel.entry.formals:
        is_open = formal.role == "input" and formal.name not in kernel.given.contents
        if is_open or (formal.role == "attribute" and formal.type.name == "DataType"):
            yield formal


def _if_selecting(kernel: Outcome, suspects: Sequence[Formal], index: int) -> Table:
    """The output if all the suspects have the kernel's dtype."""
    contents = {each.name: Held(KERNEL, True) for each in suspects if each.role == "input"}
    values = {each.name: KERNEL for each in suspects if each.role == "attribute"}
    given = kernel.given
    given = replace(
        given, contents={**given.contents, **contents}, values={**given.values, **values}
    )
    target = replace(kernel.machine.target, forks=False)
    try:
        return conclusions.table(runs.run(kernel.machine.world, target, kernel.entry, given), index)
    except GiveUp:
        return {}


def _names(rule: rules.Rule) -> Iterator[str]:
    if isinstance(rule, rules.Either):
        yield from (*rule.condition.names, *_names(rule.then), *_names(rule.otherwise))
    elif isinstance(rule, rules.Derived):
        yield from rule.names
    elif not isinstance(rule, rules.Fixed):
        yield rule.name
