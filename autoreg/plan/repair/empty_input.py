"""Makes a kernel's path for empty tensors allocate what its other paths do.

if (x.numel() == 0) {
  dev_ctx.template Alloc<phi::dtype::Real<T>>(out);  // was Alloc<T>
  return;
}
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from autoreg.check.runner import Runner
from autoreg.cxx import lexer
from autoreg.cxx.outline import Declaration, Kind
from autoreg.model import dtypes, rules
from autoreg.model.edits import Edit
from autoreg.model.faults import Code
from autoreg.model.findings import Finding
from autoreg.model.places import Location, Span
from autoreg.model.plans import Alteration, Subject
from autoreg.model.registrations import Registration
from autoreg.paddle.checkout import Checkout
from autoreg.plan.cases import Case
from autoreg.plan.edits import includes
from autoreg.plan.edits.draft import Draft, successors
from autoreg.plan.edits.speller import function_for, rules_of
from autoreg.plan.regressions import faults_of, gains_a_fault
from autoreg.plan.repair import users

_TYPE = r"(?P<type>(?:[^<>,;(){}]|<(?:[^<>;]|<[^<>;]*>)*>)+?)"
_CALL = re.compile(rf"\b(?P<callee>Alloc|HostAlloc|mutable_data|Full)\s*<\s*{_TYPE}\s*[,>]")
_RESULT_UNUSED = re.compile(r"[;{}]\s*(?:\w+\s*(?:\.|->|::)\s*)*(?:template\s+)?\Z")
_FILLS_EVERY_DTYPE = ("CPU", "GPU")  # elsewhere, `Full` of another type may not link
_CLASS_TYPES = ("float16", "bfloat16", "complex64", "complex128")


def repair_empty_paths(runner: Runner, draft: Draft, case: Case) -> None:
    """Where that is an edit of one type, and spoils no other kernel that runs the line."""
    blamed = {
        (fault.location, finding.index): checked.registration
        for checked in case.checked
        for finding in checked.findings
        for fault in finding.faults
        if fault.code is Code.EMPTY_INPUT
    }
    for (_, index), registration in blamed.items():
        with suppress(users.TooManyUsersError):
            _repair(runner, draft, case, registration, index)


def _repair(
    runner: Runner, draft: Draft, case: Case, registration: Registration, index: int
) -> None:
    """The fault is sought afresh, as earlier edits have moved its line."""
    now, checkout = draft.runner(runner), draft.checkout
    finding = now.check(successors(checkout, registration))[0].findings[index]
    line = next((each.location for each in finding.faults if each.code is Code.EMPTY_INPUT), None)
    if line is None or checkout.is_paddles(line.file) or not draft.admits(line.file):
        return
    span = _type_at(checkout, line, registration)
    function = users.enclosing(now.analyzer.world, span) if span else None
    if span is None or function is None or _is_outermost(checkout, function, span):
        return
    affected = [registration, *users.registrations_reaching(runner.analyzer.world, [function.name])]
    for spelled in _types(checkout, finding, _text(checkout, span.file)[function.start : span.end]):
        edit = Edit(span, spelled.encode())
        if _cures(now, now.edited(draft.trial(edit)), affected):
            draft.apply(includes.with_includes(checkout.tree, [edit]))
            text = f"`{function.name}` now makes `{finding.name}` `{spelled}` for empty tensors too"
            case.alterations.append(Alteration(Subject.KERNEL, text))
            case.functions.add(f"{span.file} {function.name}")
            case.bystanders += affected
            return


def _type_at(checkout: Checkout, line: Location, registration: Registration) -> Span | None:
    """The type argument of the one allocation on a line, unless its pointer is kept."""
    code = _text(checkout, line.file)
    calls = _calls(code, line.line)
    if len(calls) != 1 or not _RESULT_UNUSED.search(code, 0, calls[0].start()):
        return None
    if calls[0]["callee"] == "Full" and registration.backend not in _FILLS_EVERY_DTYPE:
        return None
    return Span(line.file, *calls[0].span("type"))


def _is_outermost(checkout: Checkout, function: Declaration, span: Span) -> bool:
    """An allocation that is in no `if` serves the other paths too."""
    before = _text(checkout, span.file)[function.body : span.start]
    return before.count("{") - before.count("}") <= 1 + (function.kind is Kind.CLASS)


def _types(checkout: Checkout, finding: Finding, earlier: str) -> Iterator[str]:
    """The other paths' spelling, if `earlier` code has all its words; then one from the rule."""
    for line in (each.location for each in finding.evidence[:1]):
        calls = (
            [] if checkout.is_paddles(line.file) else _calls(_text(checkout, line.file), line.line)
        )
        for call in calls[:1]:
            names = re.findall(r"(?<![\w:])[A-Za-z_]\w*\b(?!::)", call["type"])
            if all(dtypes.from_cpp(each) or each in lexer.words_in(earlier) for each in names):
                yield " ".join(call["type"].split())
    table = rules_of(finding.inferred)
    parameters = re.findall(r"\btemplate\s*<\s*(?:typename|class)\s+(\w+)", earlier)[:1]
    if all(rule == rules.Fixed(dtype) for dtype, rule in table.items()):
        yield from parameters
    elif len(set(table.values())) == 1:
        fixed = [rule.dtype for rule in set(table.values()) if isinstance(rule, rules.Fixed)]
        yield from (_cpp_type(dtype) for dtype in fixed)
    elif function := function_for(table):
        yield from (f"phi::dtype::{function.removeprefix('To')}<{each}>" for each in parameters)


def _cures(before: Runner, after: Runner, affected: Sequence[Registration]) -> bool:
    """The first kernel loses a fault, and nothing else about any of them changes."""
    old, new = (faults_of(each, affected[0], [Code.EMPTY_INPUT]) for each in (before, after))
    return new < old and not any(
        gains_a_fault(before, after, each) or _answers(before, each) != _answers(after, each)
        for each in affected
    )


def _answers(runner: Runner, registration: Registration) -> list[str]:
    found = runner.check(successors(runner.checkout, registration))
    return [answer.value for c in found for f in c.findings for answer in f.inferred.values()]


def _calls(code: str, line: int) -> list[re.Match[str]]:
    return [each for each in _CALL.finditer(code) if lexer.line_of(code, each.start()) == line]


def _cpp_type(dtype: str) -> str:
    if dtype in _CLASS_TYPES:
        names = {"complex64": "complex<float>", "complex128": "complex<double>"}
        return f"phi::dtype::{names.get(dtype, dtype)}"
    return next(name for name, each in dtypes.CPP_NAMES.items() if each == dtype)


def _text(checkout: Checkout, path: str) -> str:
    return lexer.blank_literals(lexer.decode(checkout.tree.read(path)))
