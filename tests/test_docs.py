"""Runs the commands of the README and the docs on the examples.

A `console` block shows what its commands print, where `...` stands for any lines. In an `sh` block,
the `autoreg` commands must run without an error, except those that need a checkout of real Paddle.
"""

import json
import re
import shlex
import shutil
from dataclasses import dataclass

import click
import pytest
from markdown_it import MarkdownIt

from autoreg.cli import config, main
from tests.helpers import EXAMPLE, PROJECT, autoreg, git_init, shell

PAGES = [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md")), EXAMPLE.parent / "README.md"]
FOLDERS = {"README.md": ".", "vendor.md": "examples/mini-plugin"}
REFERENCE = PROJECT / "docs/reference.md"

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda p: str(p.relative_to(PROJECT)))


@dataclass
class Command:
    line: str
    shown: str | None = None


def blocks(page, *languages):
    tokens = MarkdownIt().parse(page.read_text(encoding="utf-8"))
    return [token for token in tokens if token.type == "fence" and token.info in languages]


def commands(page):
    for block in blocks(page, "sh", "console"):
        text = block.content.replace("\\\n", "")
        if block.info == "console":
            for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
                yield Command(*step.split("\n", 1))
        else:
            yield from map(Command, text.splitlines())


def runnable(page):
    return [each for each in commands(page) if re.match(r"autoreg (?!.*\bPaddle)", each.line)]


def matches(shown, printed):
    parts = re.split(r"^ *\.\.\.\n", shown, flags=re.MULTILINE)
    return re.fullmatch(r"(?:.*\n)*".join(map(re.escape, parts)), printed)


def scratch_folder(page, root):
    for tree in shutil.copytree(EXAMPLE.parent, root / "examples").glob("mini-*"):
        git_init(tree)
    return root / FOLDERS.get(page.name, "examples/mini-paddle")


def run_line(line, monkeypatch, folder):
    """The exit status, and stdout followed by stderr. A shell is started only if one is needed."""
    if re.search(r"[|<>$&;]", line):
        done = shell(line, folder)
        return done.returncode, done.stdout + done.stderr
    monkeypatch.chdir(folder)
    run = autoreg(*shlex.split(line, comments=True)[1:])
    return run.code, run.stdout + run.stderr


@pytest.mark.parametrize("page", [*filter(runnable, PAGES)], ids=lambda page: page.name)
def test_commands_run_and_print_what_is_shown(page, tmp_path, monkeypatch):
    folder = scratch_folder(page, tmp_path)
    for command in runnable(page):
        code, printed = run_line(command.line, monkeypatch, folder)
        assert code in (0, 1) and "Traceback" not in printed, f"{command.line}\n{printed}"
        if command.shown is not None:
            assert matches(command.shown, printed), f"{command.line}\n{printed}"


@every_page
def test_make_targets_and_links_exist(page):
    text = page.read_text(encoding="utf-8")
    targets = re.findall(r"^([\w-]+):", (PROJECT / "Makefile").read_text(), re.MULTILINE)
    assert set(re.findall(r"(?:^|`)make ([\w-]+)(?:`| +#|$)", text, re.MULTILINE)) <= set(targets)
    blocks = MarkdownIt().enable("table").parse(text)
    opened = (each for block in blocks for each in block.children or () if each.type == "link_open")
    paths = (each.attrs["href"].partition("#")[0] for each in opened)
    links = [path for path in paths if path and ":" not in path]
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.parametrize("page", [REFERENCE, PROJECT / "docs/ci.md"], ids=lambda page: page.name)
def test_the_configurations_shown_are_valid(page, tmp_path):
    (block,) = blocks(page, "toml")
    (tmp_path / config.FILE_NAME).write_text(block.content)
    assert config.load(tmp_path).for_command("check")


def test_the_reference_has_every_option():
    context = click.Context(main)
    options = {
        parameter.opts[0]
        for name in main.list_commands(context)
        for parameter in main.get_command(context, name).params
        if isinstance(parameter, click.Option)
    }
    assert options == set(re.findall(r"^\| `(--[\w-]+)", REFERENCE.read_text(), re.MULTILINE))


def test_the_reference_shows_real_json():
    def is_part(part, whole):
        if isinstance(part, dict):
            return all(key in whole and is_part(value, whole[key]) for key, value in part.items())
        if isinstance(part, list):
            return all(any(is_part(item, other) for other in whole) for item in part)
        return part == whole

    shown = json.loads(blocks(REFERENCE, "json")[0].content)
    assert is_part(shown, autoreg("check", "top_k", "--format", "json", repo=EXAMPLE).json)


def test_the_demo_makes_branches_in_both_modes(tmp_path):
    done = shell("examples/demo.sh", PROJECT, TMPDIR=str(tmp_path))
    assert done.returncode == 0, done.stderr
    assert "+  kernel->OutputAt(1).SetDataType(phi::DataType::INT64);" in done.stdout
    assert "(autoreg/unique)" in done.stdout
    assert list(tmp_path.glob("*/out/report.html"))
