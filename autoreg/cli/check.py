"""`autoreg check`."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace
from os import fsdecode
from pathlib import Path

import click

from autoreg.cli import streams
from autoreg.cli.config import CHECK_FORMATS
from autoreg.cli.options import Session, codes_option, common_options, format_option
from autoreg.cli.selection import check_selected, is_path
from autoreg.gate.review import FAILING, Reviewed, review
from autoreg.model.errors import UserError
from autoreg.model.faults import Code
from autoreg.model.registrations import Registration
from autoreg.report import summary, text
from autoreg.report.progress import progress_bar
from autoreg.source.git import run_git

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("words", nargs=-1, metavar="[NAME | PATH]...")
@click.option("--all", "everything", is_flag=True, help="Also list findings of no consequence.")
@codes_option("--fail-on", "Exit with 1 on these codes. Default: missing,wrong.")
@click.option("--since", metavar="REV", help="Report only findings that this commit doesn't have.")
@click.option(
    "--baseline",
    "baseline_file",
    type=_FILE,
    help="Report only findings that this baseline doesn't have.",
)
@click.option(
    "--write-baseline", "new_baseline", type=_FILE, help="Record the findings as a baseline."
)
@format_option(CHECK_FORMATS)
@common_options
def check(
    session: Session,
    words: Sequence[str],
    everything: bool,
    fail_on: frozenset[Code],
    since: str | None,
    baseline_file: Path | None,
    new_baseline: Path | None,
    output_format: str,
) -> int:
    """Compare what kernels produce with what their registrations and InferMeta declare.

    A NAME is a kernel's, an operator's or the blacklist's. A PATH stands for the kernels that
    depend on that file or folder. With neither, the whole tree is checked.

    CODES is a comma-separated list of codes or their beginnings, or `all`. The codes are missing,
    wrong, imprecise, unknown, infermeta-unset, infermeta-wrong, empty-input and undefined-throws.
    """
    named = _named(session.selected) | _named(fail_on)
    if blind := sorted(_named(fail_on) - session.settings.codes):
        streams.note(f"note: --select leaves out {', '.join(blind)}, which --fail-on names")
    recorded = None
    if baseline_file and not new_baseline:
        from autoreg.cli.baselines import read_baseline

        recorded, session = read_baseline(baseline_file, session, session.selected | fail_on)
    earlier = replace(session, rev=since).runner if since is not None else None
    with progress_bar("Checking") as progress:
        checked = None
        if earlier and not words and not new_baseline:
            checked = session.runner.changed_since(earlier.checkout, progress)
        if checked is None:
            checked = check_selected(session, words, progress)
    reviewed = review(session.runner, checked, is_whole_tree=not words and not earlier)
    if new_baseline:
        from autoreg.cli.baselines import write_baseline

        recorded = write_baseline(new_baseline, session, reviewed, is_whole_tree=not words)
    if recorded or earlier:
        from autoreg.gate import known

        reviewed = known.without(reviewed, recorded.faults) if recorded else reviewed
        reviewed = known.since(reviewed, earlier) if earlier else reviewed

    fail_on = fail_on or FAILING
    unbuilt = [] if words or earlier else _unbuilt(session)
    closing = [summary.headline(reviewed, since), *([] if words else summary.count_lines(reviewed))]
    if output_format != "text":
        _export(session, reviewed, fail_on, output_format)
    elif any(not is_path(session, word) for word in words):
        streams.show(text.of_names(reviewed, fail_on))
    else:
        is_new = reviewed.known is not None  # what a change brings is little, and its own
        lines, left_out = text.of_tree(reviewed, fail_on, named, everything=everything or is_new)
        streams.show([*lines, *text.of_unbuilt(unbuilt if everything else [])])
        closing += left_out
    streams.note(*closing, *summary.unbuilt(len(unbuilt)), *summary.unanalysed(checked))
    return int(any(each.fault.code in fail_on for each in reviewed.open))


def _unbuilt(session: Session) -> list[tuple[Registration, str]]:
    dead = session.checkout.dead_registrations()
    return [(site, reason) for site, reason in dead if session.settings.covers(site)]


def _named(codes: frozenset[Code]) -> frozenset[Code]:
    """`all` singles out no code."""
    return frozenset() if codes == frozenset(Code) else codes


def _export(session: Session, reviewed: Reviewed, fail_on: Collection[Code], form: str) -> None:
    if form == "json":
        from autoreg.report import check_json, jsons

        streams.emit(jsons.dump(check_json.document(reviewed)))
    elif form == "html":
        from autoreg.report import check_page

        streams.emit(check_page.render(reviewed, fail_on, session.root.name).encode())
    else:
        from autoreg.report import code_host, github, jsons, sarif

        prefix = _folder_in_repository(session.root)
        found = code_host.placed(reviewed, fail_on, prefix, session.checkout.is_paddles)
        if form == "sarif":
            streams.emit(jsons.dump(sarif.document(found)))
        else:
            streams.show(github.annotations(found))


def _folder_in_repository(root: Path) -> str:
    """The way from the repository's root to a checkout that it tracks, with a closing slash."""
    with suppress(UserError):
        prefix = fsdecode(run_git(root, "rev-parse", "--show-prefix")).removesuffix("\n")
        if prefix and run_git(root, "ls-tree", "HEAD"):
            return prefix
    return ""
