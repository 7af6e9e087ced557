#!/usr/bin/env python3
"""Run `autoreg batch` on a scratch clone, merge its branches in shuffled order, judge the result.

Needs `pip install cpplint==1.6.0` beside autoreg. The given checkout is only read.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

CLANG_FORMAT = Path(sys.executable).with_name("clang-format")
CPPLINT = (
    *(sys.executable, "-m", "cpplint", "--quiet", "--extensions=c,cc,cxx,cpp,cu,cuh,h,hpp,hxx,kps"),
    "--filter=-readability/fn_size,-build/include_what_you_use,-build/c++11,-whitespace/parens",
)
DELISTING = "autoreg/blacklist"


def run(clone, *command, allowed=(0,)):
    done = subprocess.run(command, cwd=clone, capture_output=True, text=True, errors="replace")
    if done.returncode not in allowed:
        words = " ".join(map(str, command))
        sys.exit(f"{words} ended with status {done.returncode}:\n{done.stdout}{done.stderr}")
    return done


def git(clone, *arguments):
    return run(clone, "git", *arguments).stdout.strip()


def autoreg(clone, *arguments):
    command = Path(sys.executable).with_name("autoreg"), *arguments, "--format", "json"
    return json.loads(run(clone, *command, allowed=(0, 1)).stdout)


def make_clone(checkout, rev, clone):
    commit = git(checkout, "rev-parse", f"{rev}^{{commit}}")
    git(checkout, "clone", "-q", "--shared", "--no-checkout", ".", clone)
    git(clone, "config", "user.name", "Merge Check")
    git(clone, "config", "user.email", "merge-check@example.com")
    git(clone, "checkout", "-q", "--detach", commit)
    return commit


def merge_all(clone, seed):
    """Merge every branch, the delisting last. A conflict ends the run."""
    branches = git(clone, "branch", "--list", "--format=%(refname:short)", "autoreg/*").split()
    random.Random(seed).shuffle(branches)
    for branch in sorted(branches, key=lambda branch: branch == DELISTING):
        git(clone, "merge", "-q", "--no-edit", branch)
    return len(branches)


def unexplained(clone, entries):
    """The findings that remain: all of them, and those that no to-do names by file and kernel."""
    kernels = sorted({kernel for entry in entries for kernel in entry["kernels"]})
    todos = [todo for entry in entries for todo in entry["todo"]]
    report = autoreg(clone, "check", *kernels) if kernels else {"registrations": []}
    remaining = [
        (site, f"{site['file']}: {site['kernel']} ({site['backend']}) output {output['index']}")
        for site in report["registrations"]
        for output in site["outputs"]
        if site["kernel"] in kernels and output["status"] in ("missing", "wrong")
    ]
    silent = [
        text
        for site, text in remaining
        if not any(site["file"] in todo and site["kernel"] in todo for todo in todos)
    ]
    return [text for _, text in remaining], silent


def complaints(clone, files):
    """How many changes clang-format wants, and how many lines cpplint objects to, in each file."""
    counts = Counter()
    for file in files:
        report = run(clone, CLANG_FORMAT, "--style=file", "--output-replacements-xml", file).stdout
        counts["clang-format", file] = report.count("<replacement ")
    report = run(clone, *CPPLINT, *files, allowed=(0, 1)).stderr if files else ""
    counts.update(("cpplint", line.split(":")[0]) for line in report.splitlines() if ":" in line)
    return counts


def judge(clone, base, seed):
    entries = autoreg(clone, "batch", "--blacklist", "separate")["entries"]
    statuses = Counter(entry["status"] for entry in entries)
    delisted = sum(entry["delisted"] for entry in entries)
    print(f"{len(entries)} entries, {delisted} delisted: {dict(statuses)}")
    print(f"{merge_all(clone, seed)} branches merged without a conflict")
    remaining, silent = unexplained(clone, entries)
    print(f"{len(remaining)} findings remain, {len(silent)} of them without a to-do")
    for text in remaining:
        print(f"  {text}{' (no to-do)' * (text in silent)}")

    # The blacklist is deliberately never re-flowed, so the executor's files aren't judged.
    edited = git(clone, "diff", "--name-only", base, "HEAD").splitlines()
    files = [file for file in edited if "/new_executor/" not in file]
    after, merged = complaints(clone, files), git(clone, "rev-parse", "HEAD")
    git(clone, "checkout", "-q", base)
    worse = after - complaints(clone, files)
    git(clone, "checkout", "-q", merged)
    print(f"{len(files)} files edited, {len(worse)} worse under clang-format or cpplint")
    for tool, file in worse:
        print(f"  {file}: {tool}")
    return int(bool(silent or worse))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--rev", default="HEAD")
    parser.add_argument("--seed", type=int, default=0, help="for the order of the merges")
    parser.add_argument("--keep", type=Path, help="make the clone here, and keep it")
    arguments = parser.parse_args()
    run(".", sys.executable, "-c", "import cpplint")
    with tempfile.TemporaryDirectory() as scratch:
        clone = (arguments.keep or Path(scratch, "clone")).absolute()
        return judge(clone, make_clone(arguments.checkout, arguments.rev, clone), arguments.seed)


if __name__ == "__main__":
    sys.exit(main())
