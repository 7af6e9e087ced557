"""A progress bar on stderr, if that is a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[int, int], None]]:
    """Yields a function to call with the number of steps done, and of steps in all."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return

    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    # No refreshing thread: worker processes are forked while the bar is up.
    bar = Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    task = bar.add_task(description, total=None)

    def advance(done: int, total: int) -> None:
        is_visible_step = done % max(1, total // 100) == 0 or done == total
        bar.update(task, completed=done, total=total, refresh=is_visible_step)

    with bar:
        yield advance
