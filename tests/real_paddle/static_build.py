"""Runs `static_programs.py` in the installed Paddle wheel."""

import json
from pathlib import Path

from tests.real_paddle import wheel

HERE = Path(__file__).parent


def run_jobs(paddle, jobs, folder, preloaded=()):
    """A list for each job. The InferMeta functions of the `preloaded` files replace the wheel's."""
    library, asked, answered = (folder / name for name in ("probe.so", "jobs.json", "ran.json"))
    objects = wheel.compile_objects(paddle, [HERE / "set_undefined.cc", *preloaded], folder)
    wheel.link(paddle, objects, library)
    asked.write_text(json.dumps(jobs))
    arguments = HERE / "static_programs.py", library, asked, answered
    wheel.run_python(paddle, *arguments, preload=library if preloaded else None)
    return json.loads(answered.read_text())
