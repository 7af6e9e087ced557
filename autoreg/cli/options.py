"""The options that several commands take."""

import os
from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any

import click

from autoreg.cli import config
from autoreg.cli.session import Session
from autoreg.model.code_lists import parse_codes
from autoreg.model.errors import UserError
from autoreg.model.faults import Code
from autoreg.model.settings import Settings
from autoreg.paddle.checkout import find_root

__all__ = ["Session", "codes_option", "common_options", "format_option", "session_options"]

Command = Callable[..., int]

_FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)


def _open_root(ctx: click.Context, _: click.Parameter, repo: Path | None) -> Path:
    """Runs ahead of the other options, so that the checkout's config can give their defaults."""
    root = repo or find_root(Path.cwd())
    ctx.obj = config.load(root)
    values = ctx.obj.for_command(ctx.command.name)
    ctx.default_map = {
        option.name: values[flag.removeprefix("--")]
        for option in ctx.command.params
        for flag in option.opts
        if option.name and flag != "--alias" and flag.removeprefix("--") in values
    }
    return root


def _read_aliases(ctx: click.Context, _: click.Parameter, pairs: Sequence[str]) -> dict[str, str]:
    aliases = dict(ctx.obj.for_command(ctx.command.name).get("alias", {}))
    for pair in pairs:
        old, _equals, new = (part.strip() for part in pair.partition("="))
        if not old or not new:
            raise click.BadParameter(f"expected OLD=NEW, not {pair!r}")
        aliases[old] = new
    return aliases


def _read_codes(_: click.Context, __: click.Parameter, lists: Sequence[str]) -> frozenset[Code]:
    try:
        return parse_codes(lists)
    except UserError as error:
        raise click.BadParameter(str(error)) from None


def codes_option(flag: str, meaning: str) -> Callable[[Command], Command]:
    """An option whose value is a set of codes, which is empty if it isn't given."""
    return click.option(flag, multiple=True, metavar="CODES", callback=_read_codes, help=meaning)


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


_OPTIONS = (
    click.option(
        "--repo",
        type=_FOLDER,
        metavar="DIR",
        is_eager=True,
        callback=_open_root,
        help="The checkout. Default: the one around the current folder.",
    ),
    click.option("--rev", metavar="REV", help="Read this commit instead of the work tree."),
    click.option(
        "--paddle",
        type=_FOLDER,
        metavar="DIR",
        help="For a plugin: a Paddle checkout or installed wheel. Default: the Paddle/ submodule.",
    ),
    click.option(
        "--alias",
        multiple=True,
        metavar="OLD=NEW",
        callback=_read_aliases,
        help="Take the name OLD to mean NEW. May be repeated.",
    ),
    click.option(
        "--jobs",
        "-j",
        type=click.IntRange(min=1),
        metavar="N",
        help="Worker processes. Default: one per core.",
    ),
    click.option("--no-cache", is_flag=True, help="Neither read nor write the cache."),
    click.option(
        "--no-shortcuts", is_flag=True, help="Evaluate every statement and call. Much slower."
    ),
)
_SCOPE_OPTIONS = (
    codes_option("--select", "Look only for these codes, or their beginnings. Default: all."),
    click.option(
        "--backend", multiple=True, metavar="NAME", help="Only this backend. May be repeated."
    ),
)


def common_options(command: Command) -> Command:
    """`session_options`, and those that narrow a run to some codes and backends."""
    decorated = session_options(command)
    for option in reversed(_SCOPE_OPTIONS):
        decorated = option(decorated)
    return decorated


def session_options(command: Command) -> Command:
    """Add the options of every command, and pass them as its first argument, a Session."""

    @wraps(command)
    def with_session(**options: Any) -> int:
        selected = options.pop("select", frozenset())
        settings = Settings(
            codes=selected or frozenset(Code),
            backends=frozenset(options.pop("backend", ())),
            shortcuts=not options.pop("no_shortcuts"),
        )
        session = Session(
            root=options.pop("repo"),
            rev=options.pop("rev"),
            paddle=options.pop("paddle"),
            aliases=options.pop("alias"),
            jobs=options.pop("jobs") or _usable_cores(),
            cache=not options.pop("no_cache"),
            config=click.get_current_context().obj,
            settings=settings,
            selected=selected,
        )
        session.require_backends()
        return command(session, **options)

    decorated: Command = with_session
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated


def format_option(formats: Sequence[str] = config.FORMATS) -> Callable[[Command], Command]:
    """`--format`, passed as `output_format`."""
    return click.option(
        "--format",
        "output_format",
        type=click.Choice(formats),
        default=formats[0],
        show_default=True,
        help="How results are printed.",
    )
