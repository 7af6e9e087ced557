"""`autoreg check`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import click

from autoreg.cli import streams
from autoreg.cli.config import CHECK_FORMATS
from autoreg.cli.options import Session, codes_option, common_options, format_option
from autoreg.cli.selection import check_selected, is_path
from autoreg.gate import baseline, known
from autoreg.gate.review import Review, review
from autoreg.model import phrases
from autoreg.model.faults import Code
from autoreg.model.findings import Checked
from autoreg.report import check_json, diagnostics, github, jsons, text
from autoreg.report.progress import progress_bar

_FAILING = frozenset({Code.MISSING, Code.WRONG})
_FILE = click.Path(dir_okay=False, path_type=Path)


@click.command()
@click.argument("words", nargs=-1, metavar="[NAME | PATH]...")
@click.option("--since", metavar="REV", help="Report only findings that this commit doesn't have.")
@click.option(
    "--baseline",
    "baseline_file",
    type=_FILE,
    help="Report only findings that this baseline doesn't have.",
)
@click.option("--write-baseline", type=_FILE, help="Record the findings as a baseline.")
@codes_option("--fail-on", "Exit with 1 on these codes. Default: missing,wrong.")
@format_option(CHECK_FORMATS)
@common_options
def check(
    session: Session,
    words: Sequence[str],
    since: str | None,
    baseline_file: Path | None,
    write_baseline: Path | None,
    fail_on: frozenset[Code] | None,
    output_format: str,
) -> int:
    """Compare what kernels produce with what they register.

    A NAME is a kernel's, an operator's or the blacklist's. A PATH stands for the kernels that
    depend on that file or folder. With neither, the whole tree is checked.
    """
    recorded = baseline.read(baseline_file) if baseline_file and not write_baseline else None
    earlier = replace(session, rev=since).runner if since is not None else None
    with progress_bar("Checking") as progress:
        checked = check_selected(session, words, progress)
    reviewed = review(session.runner, checked)
    if write_baseline:
        recorded = known.records(reviewed)
        _write_baseline(write_baseline, recorded, checked if words else None)
    if recorded is not None:
        reviewed = known.without(reviewed, recorded)
    if earlier:
        reviewed = known.since(reviewed, earlier)
    _print(reviewed, output_format, by_name=any(not is_path(session, word) for word in words))
    streams.note(text.summary(len(checked), reviewed))
    return int(reviewed.fails(fail_on or _FAILING))


def _write_baseline(
    path: Path, records: list[known.Record], only: Sequence[Checked] | None
) -> None:
    """After a check of `only` some registrations, what the file says of the others is kept."""
    if only is not None and path.is_file() and path.stat().st_size:
        sites = {known.site_of(each.registration) for each in only}
        records = [*records, *(old for old in baseline.read(path) if old.site not in sites)]
    baseline.write(path, jsons.dump(baseline.to_document(records)))
    streams.note(f"Wrote {phrases.count(len(records), 'finding')} to {path}.")


def _print(reviewed: Review, output_format: str, *, by_name: bool) -> None:
    if output_format == "json":
        streams.emit(jsons.dump(check_json.document(reviewed)))
    elif output_format == "sarif":
        from autoreg.report import sarif

        streams.emit(jsons.dump(sarif.document(diagnostics.of_review(reviewed))))
    elif output_format == "github":
        streams.show(map(github.annotation, diagnostics.of_review(reviewed)))
    else:
        streams.show(text.check_lines(reviewed, every_verdict=by_name))
