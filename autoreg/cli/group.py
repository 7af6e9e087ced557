"""The `autoreg` command: finds a subcommand, and turns its outcome into an exit status."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any, NoReturn

import click

from autoreg.cli import streams
from autoreg.model.errors import UserError

# Each is the click command of that name in the module of that name, and returns its exit status.
COMMANDS = ("explain", "check", "patch", "batch")

FAILED = 2
INTERRUPTED = 130
BROKEN_PIPE = 141


class Commands(click.Group):
    """Imports only the subcommand that runs."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"autoreg.cli.{cmd_name}"), cmd_name)
        return command

    # Click would exit with 1 for some of what these two raise, so they are guarded inside it.
    def make_context(self, *args: Any, **kwargs: Any) -> click.Context:
        with _exit_statuses():
            return super().make_context(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        with _exit_statuses():
            return super().invoke(ctx)

    def main(self, *args: Any, **kwargs: Any) -> NoReturn:
        with _exit_statuses():
            streams.prepare()
            sys.exit(super().main(*args, **{**kwargs, "standalone_mode": False}) or 0)


@contextmanager
def _exit_statuses() -> Iterator[None]:
    """Whatever goes wrong, the status is not 1, which means that findings remain."""
    try:
        yield
    except click.exceptions.Exit:
        raise
    except (Exception, KeyboardInterrupt) as error:
        sys.exit(_report(error))


def _report(error: BaseException) -> int:
    # Ctrl-C during an import may arrive as the cause of another error.
    if any(isinstance(each, KeyboardInterrupt) for each in (error, error.__cause__)):
        streams.note("autoreg: interrupted")
        return INTERRUPTED
    match error:
        case BrokenPipeError():
            streams.abandon(sys.stdout)
            return BROKEN_PIPE
        case click.exceptions.NoArgsIsHelpError():
            streams.note(*error.format_message().splitlines())
        case click.ClickException():
            streams.note(f"autoreg: error: {' '.join(error.format_message().split())}")
        case UserError() | OSError():
            streams.note(f"autoreg: error: {error}")
        case MemoryError():
            streams.note("autoreg: error: out of memory; try --jobs 1, or name fewer kernels")
        case _:
            import traceback

            streams.note(*"".join(traceback.format_exception(error)).splitlines())
            streams.note("autoreg: internal error; please report it with the lines above")
    return FAILED


@click.group("autoreg", cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="autoreg", message="autoreg %(version)s")
def main() -> None:
    """Infer the output dtypes of PaddlePaddle's kernels, and correct their registrations.

    Exit status: 0 all is well or all was done; 1 findings remain, or something is left for a
    person; 2 bad usage or input, or the run itself failed.
    """
