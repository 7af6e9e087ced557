"""Compile a tree's kernels against the installed Paddle wheel, and run them in it."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

VERSION = "3.3.1"
PYTHON = os.environ.get("AUTOREG_PADDLE_PYTHON", sys.executable)
PROBE = Path(__file__).with_name("probe.cc")

_LOCATE = "import paddle; print(paddle.__version__); print(paddle.__path__[0])"
_LOAD = """
import ctypes, sys, paddle
paddle.ones([1])  # sets up the device contexts
ctypes.CDLL(sys.argv[1]).probe(sys.argv[2].encode())
"""


class Unavailable(Exception):
    """The wheel can't be used on this machine."""


@dataclass(frozen=True)
class Observed:
    """One output in one run of a kernel."""

    kernel: str
    dtype: str
    index: str
    registered: str
    supplied: str
    produced: str

    @property
    def expected(self):
        """The dtype that the executor would give the output."""
        return self.supplied if self.registered == "UNDEFINED" else self.registered


def locate():
    """The folder of the `paddle` package."""
    if not sys.platform.startswith("linux"):
        raise Unavailable(f"the kernels are built for Linux, not {sys.platform}")
    if not shutil.which("g++"):
        raise Unavailable("g++ is not installed")
    try:
        version, folder = _run(PYTHON, "-c", _LOCATE).splitlines()[-2:]
    except (OSError, RuntimeError) as error:
        cause = str(error).strip().splitlines()[-1]
        raise Unavailable(f"{PYTHON} can't import paddle: {cause}") from None
    if version != VERSION:
        raise Unavailable(f"{PYTHON} has paddlepaddle {version}, not {VERSION}")
    return Path(folder)


def compile_objects(paddle, sources, folder):
    def one(source):
        target = folder / f"{source.stem}.o"
        _run("g++", "-std=c++17", "-fPIC", "-w", f"-I{paddle}/include", "-c", source, "-o", target)
        return target

    with ThreadPoolExecutor(2) as pool:
        return list(pool.map(one, sources))


def link(paddle, objects, library):
    _run("g++", "-shared", *objects, "-o", library, f"-L{paddle}/libs", "-lphi_core", "-lcommon")
    return library


def run_python(paddle, *arguments, preload=None):
    """The functions of the library `preload` take the place of the wheel's own."""
    loading = {"LD_PRELOAD": str(preload), "LD_LIBRARY_PATH": f"{paddle}/libs"} if preload else {}
    return _run(PYTHON, *arguments, **loading)


def observe(paddle, objects, folder):
    """Link `objects`, the probe's among them, load them into Paddle, and run every kernel."""
    report = folder / "report.txt"
    run_python(paddle, "-c", _LOAD, link(paddle, objects, folder / "kernels.so"), report)
    return [Observed(*line.split()) for line in report.read_text().splitlines()]


def _run(*command, **variables):
    done = subprocess.run(
        command,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=600,
        env=os.environ | variables,
    )
    if done.returncode:
        raise RuntimeError(f"{command[0]} exited with {done.returncode}\n{done.stderr[-4000:]}")
    return done.stdout
