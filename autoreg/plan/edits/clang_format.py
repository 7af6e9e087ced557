"""Finding and running clang-format. Some platforms have no wheel of version 13."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from autoreg.model.errors import UserError
from autoreg.model.places import Span

_VERSION = 13
_SECONDS = 60
_ADVICE = "run Paddle's pre-commit hook on the edited files"


@dataclass(frozen=True, slots=True)
class Formatter:
    """`shortcoming` is a sentence for the user, unless `program` is the right version."""

    program: str | None
    shortcoming: str | None = None


@cache
def find() -> Formatter:
    """The first program of version 13 that runs; failing that, of a later version."""
    trouble, later = "it is not installed", None
    for program in _candidates():
        try:
            version = re.search(rb"version (\d+)", _run(program, ["--version"]))
        except UserError as error:
            trouble = str(error)
            continue
        major = int(version[1]) if version else 0
        if major == _VERSION:
            return Formatter(program)
        if major > _VERSION:
            differs = f"edits are formatted by clang-format {major}, and Paddle uses {_VERSION}"
            later = later or Formatter(program, f"{differs}; {_ADVICE}")
        else:
            trouble = f"{program} is version {major}"
    missing = f"edits are not formatted, as clang-format {_VERSION} can't be used ({trouble})"
    return later or Formatter(None, f"{missing}; {_ADVICE}")


@cache
def objection_to(style: bytes) -> str | None:
    """Why clang-format won't take a `.clang-format` file."""
    try:
        _in_style(style, b"int a;\n", [])
    except UserError as error:
        return str(error)
    return None


def replacements(style: bytes, data: bytes, spans: Sequence[Span]) -> bytes:
    """The XML report on what would change at `spans`. Raises UserError if there is none."""
    options = []
    for span in spans:
        start = min(span.start, len(data) - 1)
        options += [f"--offset={start}", f"--length={max(span.end - start - 1, 0)}"]
    try:
        return _in_style(style, data, options)
    except UserError as error:
        raise UserError(f"clang-format failed on {spans[0].file}: {error}") from None


def _candidates() -> Iterator[str]:
    wheel = find_spec("clang_format")
    if wheel and wheel.origin:
        yield str(Path(wheel.origin).parent / "data" / "bin" / "clang-format")
    yield from filter(None, map(shutil.which, (f"clang-format-{_VERSION}", "clang-format")))


def _in_style(style: bytes, data: bytes, options: Sequence[str]) -> bytes:
    program = find().program
    assert program is not None
    fixed = [
        "--style=file",
        "--Wno-error=unknown",
        "--sort-includes=0",
        "--output-replacements-xml",
    ]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, ".clang-format").write_bytes(style)
        return _run(program, [*fixed, *options, f"--assume-filename={folder}/edited.cc"], data)


def _run(program: str, options: Sequence[str], data: bytes = b"") -> bytes:
    try:
        done = subprocess.run(
            [program, *options], input=data, capture_output=True, timeout=_SECONDS
        )
    except OSError as error:
        raise UserError(f"{program}: {error.strerror}") from None
    except subprocess.TimeoutExpired:
        raise UserError(f"it took more than {_SECONDS} seconds") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise UserError(said.rpartition("error: ")[2] or f"it ended with status {done.returncode}")
    return done.stdout
