"""What every command shares: errors, exit statuses and streams."""

import os
import subprocess
import sys

import pytest

from autoreg.check.runner import Runner
from tests.helpers import EXAMPLE, KERNELS, autoreg, kernel_source, shell, write_tree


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


def test_a_closed_pipe_is_left_in_silence():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "autoreg", "check", "topk", "--repo", EXAMPLE]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a file name")
def test_any_path_prints_on_any_terminal(tmp_path):
    name = os.fsdecode("中".encode() + b"\xff.cc")
    source = kernel_source("count", "dev_ctx.template Alloc<int>(out);")
    write_tree(tmp_path, {f"{KERNELS}/cpu/{name}": source})
    done = shell("autoreg check", tmp_path, PYTHONIOENCODING="ascii")
    assert done.returncode == 1
    assert r"\u4e2d\udcff.cc:12: missing" in done.stdout
