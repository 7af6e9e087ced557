"""Tiny Paddle-shaped trees, git, and the command line run in this process."""

import json
import os
import shutil
import subprocess
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path

from click.testing import CliRunner

from autoreg.cli import main

PROJECT = Path(__file__).resolve().parent.parent
EXAMPLE = PROJECT / "examples" / "mini-paddle"
KERNELS = "paddle/phi/kernels"


def write_tree(root, files):
    """Write `files`, by path from `root`. Text is dedented; bytes are written as they are."""
    for name, content in files.items():
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        is_text = isinstance(content, str)
        path.write_bytes(textwrap.dedent(content).lstrip("\n").encode() if is_text else content)
    return root


def kernel_source(
    name,
    body="dev_ctx.template Alloc<T>(out);",
    *,
    parameters="const DenseTensor& x, DenseTensor* out",
    backend="CPU",
    dtypes="float, double",
    block="",
    prelude="",
):
    """A file that defines and registers the kernel `name`."""
    function = name.title().replace("_", "") + "Kernel"
    braces = f"{{\n  {block}\n}}" if block else "{}"
    return (
        f'#include "paddle/phi/core/kernel_registry.h"\n{prelude}\n'
        "namespace phi {\n\n"
        "template <typename T, typename Context>\n"
        f"void {function}(const Context& dev_ctx, {parameters}) {{\n  {body}\n}}\n\n"
        "}  // namespace phi\n\n"
        f"PD_REGISTER_KERNEL({name}, {backend}, ALL_LAYOUT, phi::{function}, {dtypes}) {braces}\n"
    )


def kernel_file(name, body="dev_ctx.template Alloc<T>(out);", *, backend="CPU", **options):
    """`kernel_source` at the path where Paddle would keep it, for `write_tree`."""
    suffix = "cu" if backend == "GPU" else "cc"
    path = f"{KERNELS}/{backend.lower()}/{name}_kernel.{suffix}"
    return {path: kernel_source(name, body, backend=backend, **options)}


def copy_example(root):
    return Path(shutil.copytree(EXAMPLE, root))


def replace_in(path, old, new):
    """Edit a file, and fail if there is nothing to edit."""
    data = path.read_bytes()
    assert old.encode() in data
    path.write_bytes(data.replace(old.encode(), new.encode()))


def git(root, *arguments, stdin=None):
    """Run git, which must succeed, and return what it printed."""
    done = subprocess.run(["git", *map(str, arguments)], cwd=root, input=stdin, capture_output=True)
    assert done.returncode == 0, done.stderr.decode(errors="replace")
    return done.stdout.decode(errors="surrogateescape").rstrip("\n")


def commit_all(root, message="Change"):
    git(root, "add", "-A")
    git(root, "commit", "-q", "--allow-empty", "-m", message)
    return git(root, "rev-parse", "HEAD")


def git_init(root):
    """Make `root` a repository on the branch `main`, with all its files committed."""
    git(root, "init", "-q", "-b", "main")
    commit_all(root, "Start")
    return root


@dataclass(frozen=True)
class Run:
    code: int
    stdout_bytes: bytes
    stderr: str

    @property
    def stdout(self):
        return self.stdout_bytes.decode(errors="replace")

    @property
    def json(self):
        return json.loads(self.stdout_bytes)

    @property
    def error(self):
        """The one line of a run that was refused as bad input."""
        assert (self.code, self.stdout) == (2, "")
        (line,) = self.stderr.splitlines()
        return line


def autoreg(*arguments, repo=None, stdin=None):
    """Run the command line. An exception that escapes it fails the test."""
    words = [*map(str, arguments), *(["--repo", str(repo)] if repo else [])]
    result = CliRunner().invoke(main, words, input=stdin, catch_exceptions=False)
    assert "Traceback (most recent call last)" not in result.stderr, result.stderr
    return Run(result.exit_code, result.stdout_bytes, result.stderr)


def shell(line, folder, **variables):
    """Run a shell command, with this Python's `autoreg` on the path."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = {**os.environ, "PATH": path, **variables}
    return subprocess.run(
        line, shell=True, cwd=folder, env=environment, capture_output=True, errors="replace"
    )
