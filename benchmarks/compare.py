"""Show what differs between two revisions of autoreg, on real trees.

    python benchmarks/compare.py BEFORE AFTER PADDLE_CLONE [--plugins PADDLECUSTOMDEVICE_CLONE]

BEFORE and AFTER are commits of this repository. Each runs `check` on whole trees and `batch` on the
first, with this Python's libraries and no cache. The exit status is 1 if any byte differs.
"""

import argparse
import io
import json
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
REVISIONS = ("883b6aba8b", "v2.6.2", "v3.0.0-beta2")
PLUGINS_REVISION = "77090b642b"


def export(revision, folder):
    archive = subprocess.run(["git", "archive", revision], cwd=PROJECT, stdout=subprocess.PIPE)
    if archive.returncode:
        sys.exit(f"{revision} is no commit of autoreg")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return folder


def output_of(folder, arguments):
    """`python -m` finds the package in the current folder before an installed one."""
    command = [sys.executable, "-m", "autoreg", *arguments, "--no-cache", "--format", "json"]
    done = subprocess.run(command, cwd=folder, capture_output=True)
    if done.returncode not in (0, 1):
        sys.exit(f"{' '.join(map(str, arguments))} failed:\n{done.stderr.decode()}")
    return done.stdout


def items(document):
    """What a reviewer compares, by a name for each output, entry and patch."""
    found = {}
    for site in document.get("registrations", ()):
        for output in site["outputs"]:
            name = f"{site['file']}:{site['line']} {site['kernel']} ({site['backend']})"
            found[f"{name} output {output['index']}"] = {
                "status": output["status"],
                "inferred": output["inferred"],
                "faults": [fault["code"] for fault in output.get("faults", ())],
            }
    for entry in document.get("entries", ()):
        found[f"entry {entry['name']}"] = {key: entry[key] for key in ("status", "delisted")}
    for patch in document.get("patches", ()):
        found[f"patch {patch['name']}"] = {"diff": (patch["diff"] or "").splitlines()}
    return found


def changes(before, after):
    for name in dict.fromkeys([*before, *after]):
        old, new = before.get(name), after.get(name)
        if old is None or new is None:
            yield f"{name}: {'new' if old is None else 'gone'}"
        elif old != new:
            parts = (change(key, old[key], new[key]) for key in old if old[key] != new[key])
            yield f"{name}: {'; '.join(parts)}"


def change(key, old, new):
    if key == "diff":
        return f"a diff of {len(old)} lines -> another of {len(new)}"
    if isinstance(old, dict):
        differing = [each for each in new if old.get(each) != new[each]]
        old, new = ({each: side.get(each) for each in differing[:2]} for side in (old, new))
    return f"{key} {old} -> {new}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("before")
    parser.add_argument("after")
    parser.add_argument("paddle", type=Path)
    parser.add_argument("--rev", action="append", help="a commit of Paddle, instead of the usual")
    parser.add_argument("--plugins", type=Path, help="checked against PADDLE_CLONE's work tree")
    options = parser.parse_args()
    paddle, revisions = options.paddle.resolve(), options.rev or REVISIONS
    runs = {f"check at {rev}": ["check", "--repo", paddle, "--rev", rev] for rev in revisions}
    if options.plugins:
        plugins = ["--repo", options.plugins.resolve(), "--rev", PLUGINS_REVISION]
        runs["check of the plugins"] = ["check", *plugins, "--paddle", paddle]
    runs["batch"] = ["batch", "--dry-run", "--repo", paddle, "--rev", revisions[0]]
    differs = False
    with tempfile.TemporaryDirectory() as scratch:
        sides = [
            export(getattr(options, each), Path(scratch, each)) for each in ("before", "after")
        ]
        for title, arguments in runs.items():
            before, after = (output_of(folder, arguments) for folder in sides)
            differs |= before != after
            print(f"{title}: {'the same bytes' if before == after else 'differs'}", flush=True)
            for line in changes(items(json.loads(before)), items(json.loads(after))):
                print(f"  {line}")
    return int(differs)


if __name__ == "__main__":
    sys.exit(main())
