"""`autoreg patch`."""

from dataclasses import replace
from pathlib import Path

import click

from autoreg.cli import streams
from autoreg.cli.delivery import Delivery, delivery_options
from autoreg.cli.options import Session, common_options, format_option
from autoreg.cli.selection import is_path
from autoreg.cli.targets import editable_paths, faulty_in
from autoreg.deliver.outcomes import Result
from autoreg.deliver.proposals import joint_name
from autoreg.deliver.write import why_absent, write_patch
from autoreg.model.errors import UserError
from autoreg.model.phrases import listing
from autoreg.plan.planner import plan
from autoreg.report import entries


@click.command()
@click.argument("words", metavar="(NAME | PATH)...", nargs=-1, required=True)
@click.option("--write", is_flag=True, help="Edit the files in the work tree.")
@click.option("--branch", is_flag=True, help="Commit to autoreg/NAME, and print the PR text.")
@delivery_options
@format_option()
@common_options
def patch(
    session: Session,
    words: tuple[str, ...],
    write: bool,
    branch: bool,
    tighten: bool,
    together: str | None,
    issue: int | None,
    templates: Path | None,
    out: Path | None,
    output_format: str,
) -> int:
    """Correct the registrations of some operators. Prints a diff by default.

    A NAME is a kernel's, an operator's or the blacklist's spelling. With a PATH, nothing outside
    it is edited, and the names are by default its kernels with a fault.
    """
    if write and branch:
        raise UserError("--write and --branch can't be used together")
    if write and together:
        raise UserError("--together makes a branch, so it can't be used with --write")
    branch = branch or bool(together)
    if write and session.rev is not None:
        raise UserError("--write edits the work tree, so it can't be used with --rev")
    delivery = Delivery(session, issue, templates, out)
    if branch:
        delivery.start_branches()
    session = delivery.session
    names = [word for word in words if not is_path(session, word)]
    paths = editable_paths(session, [word for word in words if word not in names])
    targets = list(dict.fromkeys(map(session.resolve, names))) or faulty_in(session, paths)
    as_one = bool(together) or not branch
    patches = plan(session.runner, targets, tighten=tighten, together=as_one, paths=paths)
    if together or (out and not branch):
        patches = [replace(each, name=together or joint_name(each)) for each in patches]
    if session.rev is None:
        changes = [change for each in patches for change in each.changes]
        if absence := why_absent(session.checkout.tree, changes):
            if write:
                raise UserError(f"nothing was written: {absence}")
            delivery.note(f"the diff won't apply here: {absence}")
    if not targets:
        delivery.note(f"no kernel in {listing(words)} has a fault that an edit could cure")
    result = delivery.deliver(targets, patches, on_branches=branch, with_pr=branch)
    for each in patches if write else ():
        write_patch(session.checkout, each)
    if output_format == "json":
        delivery.print_json(result)
    elif write:
        _show_written(result)
    elif branch:
        _show_branches(result)
    else:
        _show_diff(result)
    return int(result.leaves_work)


def _show_diff(result: Result) -> None:
    streams.emit(b"".join(proposal.diff for proposal in result.proposals))
    for line in entries.describe(result):
        streams.note(line)


def _show_written(result: Result) -> None:
    files = [change.file for each in result.proposals for change in each.patch.changes]
    streams.show([*entries.describe(result), *(f"wrote {file}" for file in files)])


def _show_branches(result: Result) -> None:
    streams.show(entries.describe(result))
    for proposal in result.proposals:
        streams.show(["", f"# {proposal.title}", "", *(proposal.pull_request or "").splitlines()])
