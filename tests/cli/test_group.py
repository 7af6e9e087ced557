"""What every command shares: errors, exit statuses and streams."""

import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from autoreg.check.runner import Runner
from autoreg.cli import main
from tests.helpers import EXAMPLE, KERNELS, autoreg, kernel_source, shell, write_tree

ON_LINUX = pytest.mark.skipif(sys.platform != "linux", reason="needs its devices or file names")


def test_version():
    assert shell(f"{sys.executable} -m autoreg --version", ".").stdout.startswith("autoreg 0.")


def test_help_needs_no_checkout(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "--since" in autoreg("check", "--help").stdout
    assert all(name in autoreg("--help").stdout for name in ("check", "explain", "patch", "batch"))


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["chek"], "No such command"),
        (["check", "--jobs", "0"], "--jobs"),
        (["check", "--format", "xml"], "--format"),
        (["check", "--alias", "topk"], "OLD=NEW"),
        (["check", "--paddle", "nowhere"], "nowhere"),
        (["check", "topq"], "topk"),
        (["check", "a\nb"], r"a\nb"),
        (["explain"], "NAME"),
    ],
)
def test_bad_usage_is_one_line(arguments, complaint):
    assert complaint in autoreg(*arguments, repo=EXAMPLE).error


@pytest.mark.parametrize("command", ["batch", "patch", "check"])
def test_the_address_of_an_issue_gets_a_hint(example, command):
    address = "https://github.com/PaddlePaddle/Paddle/issues/1"
    error = autoreg(command, address, repo=example).error
    assert f"gh issue view {address} --json body | autoreg batch -" in error


def test_a_folder_that_is_no_checkout_is_refused(tmp_path, monkeypatch):
    assert "not a checkout" in autoreg("check", repo=tmp_path).error
    monkeypatch.chdir(tmp_path)
    assert "--repo" in autoreg("check").error


def test_ctrl_c_is_not_taken_for_findings(monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(Runner, "check", interrupt)
    run = autoreg("check", repo=EXAMPLE)
    assert (run.code, run.stderr) == (130, "autoreg: interrupted\n")


def test_ctrl_c_before_the_command_line_is_loaded(tmp_path):
    write_tree(tmp_path, {"click.py": "raise KeyboardInterrupt"})
    done = shell(f"{sys.executable} -m autoreg check", tmp_path)
    assert (done.returncode, done.stderr) == (130, "")


def test_a_broken_installation_is_not_taken_for_findings(tmp_path):
    write_tree(tmp_path, {"click.py": "import a_module_that_is_gone"})
    done = shell(f"{sys.executable} -m autoreg check", tmp_path)
    assert done.returncode == 2 and "a_module_that_is_gone" in done.stderr


@pytest.mark.parametrize(
    ("error", "cause", "code", "last_line"),
    [
        (MemoryError(), None, 2, "autoreg: error: out of memory"),
        (KeyError("a bug"), None, 2, "autoreg: internal error"),
        (RuntimeError("in an import"), KeyboardInterrupt(), 130, "autoreg: interrupted"),
    ],
)
def test_a_crash_is_not_taken_for_findings(monkeypatch, error, cause, code, last_line):
    def crash(*_, **__):
        raise error from cause

    monkeypatch.setattr(Runner, "check", crash)
    result = CliRunner().invoke(main, ["check", "--repo", str(EXAMPLE)])
    assert result.exit_code == code
    assert result.stderr.splitlines()[-1].startswith(last_line)


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("check allclose 2>&-", 0),
        ("check topq 2>&-", 2),
        ("check allclose <&-", 0),
        ("batch - --dry-run <&-", 2),
        ("check allclose >&-", 2),
        pytest.param("check allclose 2>/dev/full", 0, marks=ON_LINUX),
        pytest.param("check topk >/dev/full", 2, marks=ON_LINUX),
    ],
)
def test_a_closed_or_full_stream_is_no_crash(line, code):
    done = shell(f"autoreg {line}", EXAMPLE)
    assert (done.returncode, done.stdout) == (code, "")
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize("arguments", [["check", "topk", "--repo", EXAMPLE], ["--help"]])
def test_a_closed_pipe_is_left_in_silence(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "autoreg", *arguments]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@ON_LINUX
def test_a_cache_written_under_another_locale_is_no_crash(tmp_path):
    write_tree(tmp_path, {f"{KERNELS}/cpu/{os.fsdecode('中'.encode())}.cc": kernel_source("fine")})
    ascii_names = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    for locale in ({"PYTHONUTF8": "1"}, ascii_names, {"PYTHONUTF8": "1"}):
        done = shell("autoreg check", tmp_path, **locale)
        assert (done.returncode, done.stderr[:22]) == (0, "Checked 1 registration")


@ON_LINUX
def test_any_path_prints_on_any_terminal(tmp_path):
    name = os.fsdecode("中".encode() + b"\xff.cc")
    source = kernel_source("count", "dev_ctx.template Alloc<int>(out);")
    write_tree(tmp_path, {f"{KERNELS}/cpu/{name}": source})
    done = shell("autoreg check", tmp_path, PYTHONIOENCODING="ascii")
    assert done.returncode == 1
    assert r"\u4e2d\udcff.cc:12: missing" in done.stdout
