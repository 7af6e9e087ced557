"""`autoreg batch`."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO, Literal

import click

from autoreg import trackers
from autoreg.cli import streams
from autoreg.cli.delivery import Delivery, delivery_options
from autoreg.cli.options import Session, common_options, format_option
from autoreg.model.errors import UserError
from autoreg.model.plans import Entry, Progress, Target
from autoreg.paddle import names
from autoreg.plan.planner import default_targets, plan
from autoreg.report import entries
from autoreg.report.progress import progress_bar
from autoreg.source.git import run_git


@click.command()
@click.argument("tracker", metavar="[LIST | -]", type=click.File("rb"), required=False)
@click.option("--dry-run", is_flag=True, help="Make no branch.")
@click.option(
    "--blacklist",
    type=click.Choice(["each", "separate"]),
    default="each",
    show_default=True,
    help="Delist on each operator's branch, or on one more branch to merge last.",
)
@click.option("--column", metavar="NAME", help="The list's name column: its heading or number.")
@delivery_options
@format_option()
@common_options
def batch(
    session: Session,
    tracker: BinaryIO | None,
    dry_run: bool,
    blacklist: Literal["each", "separate"],
    column: str | None,
    tighten: bool,
    together: str | None,
    issue: int | None,
    templates: Path | None,
    out: Path | None,
    output_format: str,
) -> int:
    """Make a branch for each operator of a list.

    LIST is a saved tracker (Markdown, JSON from gh, CSV, TSV or plain names), or - for stdin.
    Without one, the list is the checkout's blacklist, or else every kernel with a finding.
    """
    if together and blacklist == "separate":
        raise UserError("--together makes one branch, so the blacklist can't be `separate`")
    delivery = Delivery(session, issue, templates, out)
    if not dry_run:
        delivery.start_branches()
    elif session.rev is None and _is_committed(session.root):
        delivery.read_commit()
    session = delivery.session
    listed = _read_list(delivery, tracker, column) if tracker else _default_list(session)
    targets = [each for each in listed if isinstance(each, Target)]
    with progress_bar("Planning") as progress:
        patches = plan(
            session.runner,
            targets,
            tighten=tighten,
            blacklist=blacklist,
            together=bool(together),
            progress=progress,
        )
    patches = [replace(each, name=together or each.name) for each in patches]
    result = delivery.deliver(listed, patches, on_branches=True)
    if output_format == "json":
        delivery.print_json(result)
    else:
        streams.show(entries.summarize(result))
    return int(result.leaves_work)


def _is_committed(root: Path) -> bool:
    """Whether a real run would have a commit to read."""
    with suppress(UserError):
        return bool(run_git(root, "ls-tree", "HEAD"))
    return False


def _default_list(session: Session) -> Sequence[Target | Entry]:
    blacklist = session.checkout.blacklist
    if blacklist and blacklist.entries:
        return [_resolve(session, trackers.Item(name)) for name in dict.fromkeys(blacklist.entries)]
    with progress_bar("Checking") as progress:
        return default_targets(session.runner, progress)


def _read_list(delivery: Delivery, file: BinaryIO, column: str | None) -> Sequence[Target | Entry]:
    """A target for each row that is to be planned, and an entry for each of the others."""
    session = delivery.session
    checkout, aliases = session.checkout, {name.lower() for name in session.aliases}
    label = getattr(file, "name", "<stdin>")
    try:
        listing = trackers.read_tracker(
            file.read(trackers.MAX_BYTES + 1),
            lambda name: name in aliases or names.is_known(checkout, name),
            column,
        )
    except UserError as error:
        raise UserError(f"{label}: {error}") from None
    for note in listing.notes:
        delivery.note(f"{label}: {note}")
    return list(dict.fromkeys(_resolve(session, item) for item in listing.items))


def _resolve(session: Session, item: trackers.Item) -> Target | Entry:
    try:
        target = session.resolve(item.name)
    except UserError as error:
        unknown = Target(item.name, kernels=())
        if item.done:
            return Entry(unknown, Progress.DONE)
        return Entry(unknown, Progress.BLOCKED, todo=(str(error),))
    return Entry(target, Progress.DONE) if item.done else target
