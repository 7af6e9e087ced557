"""Runs `static_programs.py` in the installed Paddle wheel."""

import json
import os
import subprocess
from pathlib import Path

from tests.real_paddle import wheel

HERE = Path(__file__).parent


def run_jobs(paddle, jobs, folder, preloaded=()):
    """A list for each job. The InferMeta functions of the `preloaded` files replace the wheel's."""
    library, asked, answered = (folder / name for name in ("probe.so", "jobs.json", "ran.json"))
    objects = wheel.compile_objects(paddle, [HERE / "set_undefined.cc", *preloaded], folder)
    link = ["g++", "-shared", *objects, "-o", library, f"-L{paddle}/libs", "-lphi_core", "-lcommon"]
    subprocess.run(link, check=True)
    asked.write_text(json.dumps(jobs))
    preload = {"LD_PRELOAD": str(library), "LD_LIBRARY_PATH": f"{paddle}/libs"} if preloaded else {}
    command = [wheel.PYTHON, HERE / "static_programs.py", library, asked, answered]
    done = subprocess.run(command, env=os.environ | preload, capture_output=True, errors="replace")
    if done.returncode:
        raise RuntimeError(done.stderr[-4000:])
    return json.loads(answered.read_text())
