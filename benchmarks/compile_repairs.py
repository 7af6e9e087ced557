#!/usr/bin/env python3
"""Compile the InferMeta files that `autoreg batch` repairs against an installed Paddle wheel.

The wheel is newer than the checkout, so some errors are there before any patch. Only new ones
count. Needs g++ and Eigen (Debian's libeigen3-dev). The checkout is only read.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

FOLDER = "paddle/phi/infermeta"
WARNINGS = ("-Wall", "-Werror=unused-variable", "-Werror=unused-but-set-variable")
ERROR = re.compile(r"^(?:\S*/)?(\S+?):\d+:\d+: ((?:fatal )?error: .*)", re.MULTILINE)
# The wheel has no glog, which these files use only to log.
GLOG = """
#pragma once
#include <iostream>
#define VLOG(level) std::cerr
#define LOG(level) std::cerr
#define CHECK(condition) std::cerr << bool(condition)
#define VLOG_IS_ON(level) false
"""


def run(*command, cwd=None, allowed=(0,)):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, errors="replace")
    if done.returncode not in allowed:
        sys.exit(f"{command[0]} ended with status {done.returncode}:\n{done.stderr}")
    return done


def copy_of(checkout, root):
    shutil.copytree(checkout / FOLDER, root / FOLDER)
    (root / "glog").mkdir()
    (root / "glog/logging.h").write_text(GLOG)
    run("git", "init", "-q", cwd=root)
    return root


def errors(root, file, given):
    """The checkout supplies only the headers that the wheel lacks."""
    folders = (
        f"-I{root}",
        f"-I{given.wheel}/include",
        f"-I{given.eigen}",
        "-idirafter",
        given.checkout,
    )
    command = "g++", "-std=c++17", "-fsyntax-only", *WARNINGS, *folders, root / file
    return Counter(ERROR.findall(run(*command, allowed=(0, 1)).stderr))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("wheel", type=Path, help="the folder of the installed `paddle` package")
    parser.add_argument("--patches", type=Path, help="the --out folder of an earlier batch")
    parser.add_argument("--eigen", type=Path, default="/usr/include/eigen3", help="its headers")
    given = parser.parse_args()
    checkout = given.checkout.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        out = (given.patches or Path(scratch, "out")).resolve()
        if not given.patches:
            batch = "batch", "--dry-run", "--repo", checkout, "--out", out
            run(sys.executable, "-m", "autoreg", *batch, allowed=(0, 1))
        before, after = (copy_of(checkout, Path(scratch, name)) for name in ("before", "after"))
        patches = [
            p for p in sorted(out.glob("*.patch")) if f"+++ b/{FOLDER}".encode() in p.read_bytes()
        ]
        for patch in patches:
            run("git", "apply", f"--include={FOLDER}/*", patch, cwd=after)
        files = [
            path.relative_to(after)
            for path in sorted(after.rglob("*.cc"))
            if path.read_bytes() != (before / path.relative_to(after)).read_bytes()
        ]
        failed = False
        for file in files:
            new = errors(after, file, given)
            old = errors(before, file, given) if new else new
            stopped = [message for _, message in new if message.startswith("fatal")]
            print(f"{file}: {(old & new).total()} old errors, {(new - old).total()} new", *stopped)
            for place, message in new - old:
                print(f"  {place}: {message}")
            failed |= bool(new - old or stopped)
    print(f"{len(patches)} patches edit {len(files)} files")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
