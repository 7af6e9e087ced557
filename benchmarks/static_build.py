"""Run in the Paddle wheel each operator to which `batch` gives `UNDEFINED` and no executor branch.

    AUTOREG_PADDLE_PYTHON=PYTHON python -m benchmarks.static_build PADDLE_CHECKOUT [NAME...]

Programs that run under static build must still run once the wheel's registry has the new lines.
The wheel's InferMeta stays as it is. See docs/runtime-dtypes.md.
"""

import argparse
import os
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from autoreg.check.runner import Runner
from autoreg.model.answers import DYNAMIC
from autoreg.model.plans import Target
from autoreg.paddle.checkout import Checkout
from autoreg.paddle.executor.branches import branches
from autoreg.plan.edits.draft import successors
from autoreg.plan.planner import plan
from autoreg.source.tree import WorkTree
from tests.real_paddle import static_build, wheel

CPU_BACKENDS = ("CPU", "ALL_BACKEND")


def undefined_in(runner, registration):
    outputs = runner.analyzer.read_block(registration).outputs
    return {index for index, lines in outputs.items() if DYNAMIC in lines.values()}


def new_lines(runner, patch):
    """Each op type that gets an `UNDEFINED` line, whether it has a branch, and the output."""
    edited = runner.checkout.edited(patch.changes)
    branched = {op_type for branch in branches(edited.tree) for op_type in branch.tests}
    for change in patch.changes:
        for before in runner.checkout.registrations_in(change.file):
            old = undefined_in(runner, before)
            for after in successors(edited, before):
                for index in undefined_in(runner, after) - old:
                    for op_type in edited.operators.op_types(before.kernel):
                        yield op_type, op_type in branched, (before.kernel, index)


def report(title, jobs, results):
    """Returns how many operators fail."""
    print(f"{title}: {len(jobs)} operators")
    failing = 0
    for job, ran in zip(jobs, results, strict=True):
        errors = [each for each in ran if each["error"]]
        failing += bool(errors)
        if ran:
            print(f"  {job['op_type']}: {len(ran)} programs ran before, {len(errors)} fail after")
        for each in errors[:1]:
            print(f"    {each['program']}: {each['error']}")
    idle = [job["op_type"] for job, ran in zip(jobs, results, strict=True) if not ran]
    print(f"  no program runs on this wheel's CPU: {', '.join(idle) or 'none'}")
    return failing


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("paddle", type=Path)
    parser.add_argument("names", nargs="*", help="only these kernels")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    args = parser.parse_args()
    package = wheel.locate()
    runner = Runner(Checkout(WorkTree(args.paddle)), jobs=args.jobs)
    everywhere = runner.checkout.registrations(args.names or None)
    on_cpu = {each.kernel for each in everywhere if each.backend in CPU_BACKENDS}
    kernels = {
        checked.registration.kernel
        for checked in runner.check(each for each in everywhere if each.kernel in on_cpu)
        if any(finding.undefined_for and finding.status.fails for finding in checked.findings)
    }
    targets = [Target(kernel, (kernel,)) for kernel in sorted(kernels)]
    lines = defaultdict(set)
    for patch in (patch for target in targets for patch in plan(runner, [target])):
        for op_type, has_branch, output in new_lines(runner, patch):
            lines[has_branch, op_type].add(output)
    jobs = {key: {"op_type": key[1], "undefined": sorted(lines[key])} for key in sorted(lines)}
    with tempfile.TemporaryDirectory() as folder:
        results = static_build.run_jobs(package, list(jobs.values()), Path(folder))
    count = sum(not has_branch for has_branch, _ in jobs)
    ordered = list(jobs.values())
    failing = report("Without a branch", ordered[:count], results[:count])
    report("With a branch, which the wheel may lack", ordered[count:], results[count:])
    return int(failing > 0)


if __name__ == "__main__":
    sys.exit(main())
