"""`autoreg batch`."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal

import click

from autoreg.cli import lists, streams, targets
from autoreg.cli.delivery import Delivery, delivery_options
from autoreg.cli.options import Session, common_options, format_option
from autoreg.model.errors import UserError
from autoreg.model.plans import Entry, Target
from autoreg.plan.planner import plan
from autoreg.report import entries
from autoreg.report.progress import progress_bar
from autoreg.source.git import run_git


@click.command()
@click.argument("words", metavar="[LIST | -] [PATH]...", nargs=-1)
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
    words: tuple[str, ...],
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
    Without one, the list is the checkout's blacklist, or else every kernel with a fault.
    With a PATH, nothing outside it is edited, and the list is by default its kernels with a fault.
    """
    if together and blacklist == "separate":
        raise UserError("--together makes one branch, so the blacklist can't be `separate`")
    delivery = Delivery(session, issue, templates, out)
    if not dry_run:
        delivery.start_branches()
    elif session.rev is None and _is_committed(session.root):
        delivery.read_commit()
    session = delivery.session
    tracker, places = lists.split_list(session, words)
    paths = targets.editable_paths(session, places)
    listed: Sequence[Target | Entry]
    if tracker:
        listed = lists.on_list(session, tracker, column, delivery.note)
    else:
        listed = (not paths and lists.on_blacklist(session)) or targets.faulty_in(session, paths)
    planned = [each for each in listed if isinstance(each, Target)]
    with progress_bar("Planning") as progress:
        patches = plan(
            session.runner,
            planned,
            tighten=tighten,
            blacklist=blacklist,
            together=bool(together),
            paths=paths,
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
