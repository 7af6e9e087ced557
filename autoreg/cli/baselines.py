"""What a baseline file changes about a run of `check`, and how a run writes one."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from autoreg.cli import streams
from autoreg.cli.session import Session
from autoreg.gate import baseline, known
from autoreg.gate.baseline import Baseline
from autoreg.gate.review import Reviewed
from autoreg.model import phrases
from autoreg.model.faults import Code
from autoreg.report import jsons


def read_baseline(
    path: Path, session: Session, asked: Collection[Code]
) -> tuple[Baseline, Session]:
    """The session leaves out the codes that the file doesn't speak of, unless they are `asked` for.

    Each of their faults would pass for a new one.
    """
    recorded = baseline.read(path)
    codes = session.settings.codes
    unrecorded = [code for code in Code if code in codes - recorded.codes]
    if not unrecorded:
        return recorded, session
    skipped = [code for code in unrecorded if code not in asked]
    all_new = [code for code in unrecorded if code in asked]
    effects = [f"{', '.join(skipped)} (not checked)"] if skipped else []
    effects += [f"{', '.join(all_new)} (all count as new)"] if all_new else []
    streams.note(
        f"note: the baseline has no record of {' or of '.join(effects)}; "
        f"write it anew with `autoreg check --write-baseline {path}`"
    )
    settings = replace(session.settings, codes=codes.difference(skipped))
    return recorded, replace(session, settings=settings)


def write_baseline(
    path: Path, session: Session, reviewed: Reviewed, *, is_whole_tree: bool
) -> Baseline:
    """What the file says of registrations, backends and codes that weren't checked is kept."""
    settings = session.settings
    registrations = [each.registration for each in reviewed.checked]
    sites = {(known.site_of(each), owner) for each in registrations for owner in ("", each.owner)}
    backends = {backend.lower() for backend in settings.backends}

    def was_checked(old: known.KnownFault) -> bool:
        is_covered = not backends.isdisjoint([old.backend.lower(), old.owner.lower()])
        return (old.site, old.owner) in sites or (is_whole_tree and is_covered)

    written = Baseline(settings.codes, [known.record(each) for each in reviewed.open])
    is_every_site = is_whole_tree and not backends
    is_partial = not is_every_site or settings.codes != frozenset(Code)
    if is_partial and path.is_file() and path.stat().st_size:
        written = baseline.read(path).updated(written, None if is_every_site else was_checked)
    baseline.write(path, jsons.dump(baseline.to_document(written)))
    streams.note(f"Wrote {phrases.count(len(written.faults), 'finding')} to {path}.")
    return written
