"""The `autoreg` command: finds a subcommand, and turns its outcome into an exit status."""

import os
import sys
from importlib import import_module
from typing import Any, NoReturn

import click

from autoreg.cli import streams
from autoreg.model.errors import UserError

# Each is the click command of that name in the module of that name, and returns its exit status.
COMMANDS = ("explain", "check", "patch", "batch")

BAD_INPUT = 2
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

    def invoke(self, ctx: click.Context) -> Any:
        """Catches what click would report as status 1, which here means that findings remain."""
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            streams.note("autoreg: interrupted")
            return INTERRUPTED
        except BrokenPipeError:
            # Python flushes stdout once more as it exits, and would complain then.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return BROKEN_PIPE

    def main(self, *args: Any, **kwargs: Any) -> NoReturn:
        streams.tolerate_any_encoding()
        if sys.stdout is None:
            sys.exit(_refuse("standard output is closed"))
        try:
            status = super().main(*args, **{**kwargs, "standalone_mode": False})
        except click.exceptions.NoArgsIsHelpError as error:
            error.show()
            status = BAD_INPUT
        except click.ClickException as error:
            status = _refuse(" ".join(error.format_message().split()))
        except (UserError, OSError) as error:
            status = _refuse(str(error))
        except click.Abort:
            status = INTERRUPTED
        sys.exit(status or 0)


def _refuse(reason: str) -> int:
    streams.note(f"autoreg: error: {reason}")
    return BAD_INPUT


@click.group("autoreg", cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="autoreg", message="autoreg %(version)s")
def main() -> None:
    """Infer the output dtypes of PaddlePaddle's kernels, and correct their registrations.

    Exit status: 0 all is well or all was done; 1 findings remain, or something is left for a
    person; 2 bad usage or input.
    """
