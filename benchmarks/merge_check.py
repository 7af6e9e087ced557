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

import yaml

CLANG_FORMAT = Path(sys.executable).with_name("clang-format")
CPPLINT = (
    *(sys.executable, "-m", "cpplint", "--quiet", "--extensions=c,cc,cxx,cpp,cu,cuh,h,hpp,hxx,kps"),
    "--filter=-readability/fn_size,-build/include_what_you_use,-build/c++11,-whitespace/parens",
)
DELISTING = "autoreg/blacklist"
BLACKLIST = b"OpsNeedSetOutputDtypeWhenRegisterPhiKernel"
CXX = (".cc", ".cu", ".h", ".kps")
HARMLESS = ("imprecise", "unknown")


def run(clone, *command, allowed=(0,)):
    done = subprocess.run(command, cwd=clone, capture_output=True, text=True, errors="replace")
    if done.returncode not in allowed:
        words = " ".join(map(str, command))
        sys.exit(f"{words} ended with status {done.returncode}:\n{done.stdout}{done.stderr}")
    return done


def git(clone, *arguments):
    return run(clone, "git", *arguments).stdout.strip()


def autoreg(clone, *arguments):
    command = sys.executable, "-m", "autoreg", *arguments, "--format", "json"
    return json.loads(run(clone, *command, allowed=(0, 1)).stdout)


def make_clone(checkout, rev, clone):
    commit = git(checkout, "rev-parse", f"{rev}^{{commit}}")
    git(checkout, "clone", "-q", "--shared", "--no-checkout", ".", clone)
    git(clone, "config", "user.name", "Merge Check")
    git(clone, "config", "user.email", "merge-check@example.com")
    git(clone, "checkout", "-q", "--detach", commit)
    return commit


def merge_all(clone, base, seed):
    """Merge every branch into `base`, the delisting last. Returns them, and those that conflict."""
    git(clone, "checkout", "-q", "--detach", base)
    branches = git(clone, "branch", "--list", "--format=%(refname:short)", "autoreg/*").split()
    random.Random(seed).shuffle(branches)
    conflicts = {}
    for branch in sorted(branches, key=lambda branch: branch == DELISTING):
        if run(clone, "git", "merge", "-q", "--no-edit", branch, allowed=(0, 1)).returncode:
            conflicts[branch] = git(clone, "diff", "--name-only", "--diff-filter=U").split()
            git(clone, "merge", "--abort")
    return branches, conflicts


def faults(clone, jobs):
    """The faults of the work tree that somebody meets, and the latent ones."""
    found = {
        ((site["kernel"], site["backend"], output["index"], fault["code"]), fault["impact"])
        for site in autoreg(clone, "check", *jobs)["registrations"]
        for output in site["outputs"]
        for fault in output["faults"]
        if fault["code"] not in HARMLESS
    }
    met = {fault for fault, impact in found if impact != "latent"}
    return met, {fault for fault, _ in found} - met


def report(title, items):
    print(f"{len(items)} {title}")
    for item in sorted(items):
        print(" ", *item)
    return items


def complaints(clone, files):
    """How many changes clang-format wants, and how many lines cpplint objects to, in each file."""
    counts = Counter()
    for file in files:
        changes = run(clone, CLANG_FORMAT, "--style=file", "--output-replacements-xml", file).stdout
        counts["clang-format", file] = changes.count("<replacement ")
    errors = run(clone, *CPPLINT, *files, allowed=(0, 1)).stderr if files else ""
    counts.update(("cpplint", line.split(":")[0]) for line in errors.splitlines() if ":" in line)
    return counts


def style_regressions(clone, base, edited):
    # The blacklist is deliberately never re-flowed, so its file isn't judged.
    files = [f for f in edited if f.endswith(CXX) and BLACKLIST not in (clone / f).read_bytes()]
    after, merged = complaints(clone, files), git(clone, "rev-parse", "HEAD")
    git(clone, "checkout", "-q", base)
    worse = after - complaints(clone, files)
    git(clone, "checkout", "-q", merged)
    return list(worse)


def judge(clone, base, seeds, jobs, out):
    before, latent = faults(clone, jobs)
    entries = autoreg(clone, "batch", "--blacklist", "separate", *jobs, *out)["entries"]
    statuses = Counter(entry["status"] for entry in entries)
    delisted = sum(entry["delisted"] for entry in entries)
    print(f"{len(entries)} entries, {delisted} delisted: {dict(statuses)}")

    failures = []
    for seed in seeds:
        branches, conflicts = merge_all(clone, base, seed)
        title = f"of {len(branches)} branches conflict in order {seed}"
        failures += report(title, [(branch, *files) for branch, files in conflicts.items()])
    edited = git(clone, "diff", "--name-only", base, "HEAD").splitlines()
    for file in (file for file in edited if file.endswith(".yaml")):
        yaml.safe_load((clone / file).read_bytes())

    after, _ = faults(clone, jobs)
    promised = {kernel for entry in entries if not entry["todo"] for kernel in entry["kernels"]}
    print(f"{len(before)} faults before the merge, {len(after)} after it")
    failures += report("are new", after - before - latent)
    remaining = [each for each in after & (before | latent) if each[0] in promised]
    failures += report("remain without a to-do", remaining)
    title = f"of {len(edited)} edited files are worse under clang-format or cpplint"
    failures += report(title, style_regressions(clone, base, edited))
    return int(bool(failures))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--rev", default="HEAD")
    parser.add_argument("--seed", type=int, nargs="+", default=[0, 1], help="one for each order")
    parser.add_argument("--jobs", help="passed on to autoreg")
    parser.add_argument("--keep", type=Path, help="make the clone here, and keep it")
    parser.add_argument("--out", type=Path, help="keep the patches and PR texts here")
    arguments = parser.parse_args()
    run(".", sys.executable, "-c", "import cpplint")
    with tempfile.TemporaryDirectory() as scratch:
        clone = (arguments.keep or Path(scratch, "clone")).absolute()
        base = make_clone(arguments.checkout, arguments.rev, clone)
        jobs = ["--jobs", arguments.jobs] if arguments.jobs else []
        out = ["--out", arguments.out.absolute()] if arguments.out else []
        return judge(clone, base, arguments.seed, jobs, out)


if __name__ == "__main__":
    sys.exit(main())
