import os
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.helpers import EXAMPLE


def test_a_terminal_gets_a_bar_and_the_results_stay_clean():
    terminal, stderr = pytest.importorskip("pty").openpty()
    command = [sys.executable, "-m", "autoreg", "check", "abs", "--repo", EXAMPLE]
    environment = {**os.environ, "TERM": "xterm"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=stderr, env=environment) as run:
        os.close(stderr)
        shown = b""
        with suppress(OSError):  # how Linux says that the other end is closed
            while more := os.read(terminal, 4096):
                shown += more
        results = run.stdout.read()
    os.close(terminal)
    assert b"Checking" in shown and b"Checked 1 registration" in shown
    assert results.startswith(b"paddle/") and b"\x1b" not in results
