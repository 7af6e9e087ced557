"""What files and folders stand for, as arguments of `patch` and `batch`."""

from collections.abc import Iterable, Sequence

from autoreg.cli.selection import in_checkout
from autoreg.cli.session import Session
from autoreg.model.plans import Target
from autoreg.plan.planner import default_targets
from autoreg.report.progress import progress_bar


def editable_paths(session: Session, words: Iterable[str]) -> list[str]:
    """The paths from the root. A file that registers nothing brings those that depend on it."""
    checkout = session.checkout
    paths = [in_checkout(session, word) for word in words]
    if helpers := [
        p for p in paths if checkout.tree.exists(p) and not checkout.registrations_in(p)
    ]:
        with progress_bar("Checking") as progress:
            affected = session.runner.affected_by(helpers, progress)
        paths += [file for each in affected for file in each.registration.files]
    return list(dict.fromkeys(paths))


def faulty_in(session: Session, paths: Sequence[str]) -> list[Target]:
    with progress_bar("Checking") as progress:
        return default_targets(session.runner, progress, paths=paths)
