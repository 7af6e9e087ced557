"""One name's way to an entry: what stands in its way, and what is left for a person."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from autoreg.check.runner import Runner
from autoreg.model import phrases
from autoreg.model.answers import DYNAMIC, UNKNOWN
from autoreg.model.errors import UserError
from autoreg.model.findings import Checked, Finding, Status
from autoreg.model.places import Evidence
from autoreg.model.plans import Alteration, Entry, Progress, Target
from autoreg.model.registrations import Form, Registration
from autoreg.paddle.kernels.suppressions import suppression_of
from autoreg.plan.blocks.goals import corrections
from autoreg.plan.edits.refusals import require_editable
from autoreg.plan.request import Request
from autoreg.source.tree import Tree


@dataclass(slots=True)
class Case:
    """Any `todo` keeps an operator on the blacklist.

    `leftovers` are to-dos too, but of faults that the static executor doesn't meet. `is_held`
    keeps it there for something that wasn't asked for. `checked` has only the faults that were,
    and `reported` only the outputs. `obstacles` says, by kernel and output, why an InferMeta stays.
    The edited code is `functions`, and `bystanders` run it too.
    """

    target: Target
    checked: Sequence[Checked]
    todo: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    leftovers: list[str] = field(default_factory=list)
    alterations: list[Alteration] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    is_held: bool = False
    reported: Sequence[Checked] = ()
    obstacles: dict[tuple[str, int], str] = field(default_factory=dict)
    functions: set[str] = field(default_factory=set)
    bystanders: list[Registration] = field(default_factory=list)

    @property
    def delists(self) -> bool:
        return bool(self.target.listed) and not self.todo and not self.is_held

    def entry(self) -> Entry:
        todo = tuple(dict.fromkeys([*self.todo, *self.leftovers]))
        if self.alterations or self.delists:
            status = Progress.PARTIAL if todo else Progress.READY
        else:
            status = Progress.BLOCKED if todo else Progress.NOTHING
        return Entry(
            self.target,
            status,
            self.delists,
            todo,
            notes=tuple(dict.fromkeys(self.notes)),
            checked=tuple(self.reported),
            alterations=tuple(dict.fromkeys(self.alterations)),
            doubts=tuple(dict.fromkeys(self.doubts)),
        )


def open_case(runner: Runner, target: Target, request: Request) -> Case:
    """A case with all that no edit can settle already on its to-do list."""
    checkout, tree = runner.checkout, runner.checkout.tree
    found = runner.check(filter(request.covers, checkout.registrations(target.kernels)))
    case = Case(target, [request.narrowed(tree, each) for each in found])
    case.reported = [request.reported(tree, each) for each in found]
    if target.listed and checkout.blacklist:
        _mind_the_blacklist(case, tree, checkout.blacklist.file, request)
    if not target.kernels and target.operators:
        case.todo.append(f"`{target.name}` has no PHI kernel to register; move it to PHI first")
    elif not target.kernels:
        case.notes.append(f"`{target.name}` stands for no kernel or operator: the entry is dead")
    for each in case.checked:
        if not each.registration.form.has_outputs:
            case.notes.append(
                f"{_site(each.registration)} is registered by {each.registration.macro}, which has "
                "no output definitions, and is never edited"
            )
        elif suppression := suppression_of(tree, each.registration):
            is_open = any(f.status is Status.UNKNOWN or f.status.fails for f in each.findings)
            (case.todo if is_open and target.listed else case.notes).append(
                f"{suppression.location}: {phrases.title(each.registration)} is left alone, "
                f"as its comment asks: {suppression.reason}"
            )
        else:
            case.todo += _obstacles(each)
    return case


def _mind_the_blacklist(case: Case, tree: Tree, file: str, request: Request) -> None:
    if not request.admits(file):
        case.is_held = True
        case.notes.append(f"`{case.target.name}` stays on the blacklist: {file} wasn't asked for")
        return
    try:
        require_editable(tree, file)
    except UserError as error:
        case.todo.append(f"`{case.target.name}` stays on the blacklist, because {error}")


def is_editable(tree: Tree, checked: Checked) -> bool:
    registration = checked.registration
    may_edit = registration.form.has_outputs and registration.form is not Form.C_API
    return may_edit and not checked.problem and not suppression_of(tree, registration)


def ends_undefined(finding: Finding, tighten: bool) -> bool:
    """Whether an output that gets storage is, or has to be, registered as `UNDEFINED`."""
    after = {**finding.registered, **corrections(finding, tighten)}
    return any(
        after[dtype] == DYNAMIC and answer.is_known for dtype, answer in finding.inferred.items()
    )


def about(registration: Registration, finding: Finding) -> str:
    return f"{_site(registration)} output {finding.index} `{finding.name}`"


def _site(registration: Registration) -> str:
    return f"{registration.location}: {phrases.title(registration)}"


def _obstacles(checked: Checked) -> Iterator[str]:
    registration = checked.registration
    if checked.problem and any(each.status is Status.UNKNOWN for each in checked.findings):
        yield f"{_site(registration)} is unknown, so check its block by hand: {checked.problem}"
        return
    for finding in checked.findings:
        if lost := [dtype for dtype, status in finding.cells.items() if status is Status.UNKNOWN]:
            which = "" if len(lost) == len(finding.cells) else f" for {phrases.listing(lost)}"
            why = _why_unknown(finding, lost)
            yield (
                f"{why.location if why else registration.location}: {phrases.title(registration)} "
                f"output {finding.index} `{finding.name}` is unknown{which}, so check it by hand"
                + (f": {why.note}" if why else "")
            )
        if registration.form is Form.C_API and finding.status.fails:
            yield (
                f"{about(registration, finding)} is {_fault(finding)}, but {registration.macro} "
                "is never edited: its OutputAt returns the input definitions"
            )


def _why_unknown(finding: Finding, lost: Iterable[str]) -> Evidence | None:
    answers = (finding.inferred[dtype] for dtype in lost)
    own = [piece for answer in answers if answer.value == UNKNOWN for piece in answer.evidence]
    return next(iter(own or finding.evidence), None)


def _fault(finding: Finding) -> str:
    return "past the last output" if finding.surplus else phrases.inferred(finding.inferred)
