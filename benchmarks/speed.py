"""Time autoreg beside an ast-grep scan that reads the same files and follows no call.

    python benchmarks/speed.py PADDLE [--rev REV] [--runs N]

It works in a scratch clone of the checkout, with a cache folder of its own. The exit status is 1
if a figure is over its limit.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

PEER = Path(__file__).resolve().parent / "peer" / "sgconfig.yml"
EDITED = "paddle/phi/kernels/cpu/top_k_kernel.cc"
MOST_MEGABYTES = 600
KERNEL_COUNTS = (300, 3000)
MOST_GROWTH = 12

HEADER = """\
#pragma once
namespace phi {
template <typename T, typename Context>
void Step@Kernel(const Context& dev_ctx, const DenseTensor& x, DenseTensor* out, DenseTensor* at);
template <typename Context>
void Locate@(const Context& dev_ctx, DenseTensor* at) { dev_ctx.template Alloc<int64_t>(at); }
}  // namespace phi
"""
SOURCE = """\
#include "paddle/phi/kernels/step@_kernel.h"
#include "paddle/phi/kernels/step0_kernel.h"
namespace phi {
template <typename T, typename Context>
void Step@Kernel(const Context& dev_ctx, const DenseTensor& x, DenseTensor* out, DenseTensor* at) {
  dev_ctx.template Alloc<T>(out);
  Locate@(dev_ctx, at);
}
template <typename T, typename Context>
void Walk@Kernel(const Context& dev_ctx, const DenseTensor& x, DenseTensor* out, DenseTensor* at) {
  Step0Kernel<T, Context>(dev_ctx, x, out, at);
}
}  // namespace phi
PD_REGISTER_KERNEL(step@, CPU, ALL_LAYOUT, phi::Step@Kernel, float, double) {}
PD_REGISTER_KERNEL(walk@, CPU, ALL_LAYOUT, phi::Walk@Kernel, float, double) {}
"""


@dataclass(frozen=True)
class Cost:
    """`megabytes` is the peak of the largest process, workers included."""

    seconds: float
    megabytes: float


@dataclass(frozen=True)
class Bench:
    scratch: Path

    @property
    def clone(self) -> Path:
        return self.scratch / "Paddle"

    def timed(self, *command: object) -> Cost:
        """Bytecode is kept, as it is for an installed package."""
        environment = {
            **os.environ,
            "XDG_CACHE_HOME": str(self.scratch / "cache"),
            "PYTHONPYCACHEPREFIX": str(self.scratch / "bytecode"),
            "PYTHONDONTWRITEBYTECODE": "",
        }
        words = list(map(str, command))
        with tempfile.TemporaryFile() as errors:
            start = time.perf_counter()
            process = subprocess.Popen(
                words, env=environment, stdout=subprocess.DEVNULL, stderr=errors
            )
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
            errors.seek(0)
            complaint = errors.read().decode(errors="replace")
        if process.returncode not in (0, 1) or "Traceback" in complaint:
            sys.exit(f"{' '.join(words)} failed:\n{complaint}")
        return Cost(seconds, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))

    def autoreg(self, *arguments: str, repo: Path | None = None) -> Cost:
        return self.timed(sys.executable, "-m", "autoreg", *arguments, "--repo", repo or self.clone)

    def cold(self, *arguments: str, repo: Path | None = None) -> Cost:
        shutil.rmtree(self.scratch / "cache", ignore_errors=True)
        return self.autoreg(*arguments, repo=repo)

    def peer(self, program: str) -> Cost:
        return self.timed(program, "scan", "-c", PEER, "--json=stream", self.clone / "paddle/phi")

    def check_after_an_edit(self, path: str) -> Cost:
        """The cache is that of the `check` before. Every line of the file moves."""
        self._edit(path)
        return self.autoreg("check")

    def check_since(self, path: str) -> Cost:
        self._edit(path)
        return self.cold("check", "--since", "HEAD")

    def _edit(self, path: str) -> None:
        file = self.clone / path
        file.write_bytes(b"// An edit.\n" + file.read_bytes())

    def batch(self) -> Cost:
        git(self.clone, "checkout", "-q", "--", ".")
        pattern = "refs/heads/autoreg/"
        for ref in git(self.clone, "for-each-ref", "--format=%(refname)", pattern).split():
            git(self.clone, "update-ref", "-d", ref)
        return self.cold("batch")

    def check_generated(self, kernels: int) -> Cost:
        root = self.scratch / f"generated-{kernels}"
        folder = root / "paddle/phi/kernels"
        if not folder.exists():
            (folder / "cpu").mkdir(parents=True)
            for number in map(str, range(kernels // 2)):
                (folder / f"step{number}_kernel.h").write_text(HEADER.replace("@", number))
                (folder / f"cpu/step{number}_kernel.cc").write_text(SOURCE.replace("@", number))
        return self.cold("check", repo=root)


def git(folder: Path, *arguments: object) -> str:
    command = ["git", "-C", str(folder), *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def medians(measures: Sequence[Callable[[], Cost]], runs: int) -> list[Cost]:
    """The measures take turns, so that a busy moment doesn't fall on one alone."""
    rounds = [[measure() for measure in measures] for _ in range(runs)]
    return [
        Cost(statistics.median(c.seconds for c in costs), max(c.megabytes for c in costs))
        for costs in zip(*rounds, strict=True)
    ]


def report(title: str, cost: Cost, reference: Cost, limit: float | None) -> bool:
    """Print a row of the table, and tell whether it keeps to the limits."""
    ratio = cost.seconds / reference.seconds
    figures = f"{cost.seconds:.2f} s | {ratio:.2f}x | {f'{limit}x' if limit else ''}"
    print(f"| {title} | {figures} | {cost.megabytes:.0f} MB |", flush=True)
    return limit is None or (ratio <= limit and cost.megabytes < MOST_MEGABYTES)


def run(bench: Bench, peer: str, edited: str, runs: int) -> bool:
    rows = {
        "ast-grep scan": (None, partial(bench.peer, peer)),
        "`patch top_k`, empty cache": (1, partial(bench.cold, "patch", "top_k")),
        "`check` of one kernel's file, empty cache": (1.5, partial(bench.cold, "check", edited)),
        "`check --since HEAD`, that file edited, empty cache": (
            2,
            partial(bench.check_since, edited),
        ),
        "`check --select missing,wrong`, empty cache": (
            10,
            partial(bench.cold, "check", "--select", "missing,wrong"),
        ),
        "`check`, empty cache": (14, partial(bench.cold, "check")),
        "`check` after editing that file": (0.5, partial(bench.check_after_an_edit, edited)),
        "`batch` with branches, empty cache": (12, bench.batch),
    }
    bench.cold("patch", "top_k")  # fills the system's file cache, and writes the bytecode
    costs = medians([measure for _, measure in rows.values()], runs)
    print("| Run | Wall time | Ratio | At most | Peak memory |\n|---|---|---|---|---|")
    kept = [
        report(title, cost, costs[0], limit)
        for (title, (limit, _)), cost in zip(rows.items(), costs, strict=True)
    ]
    few, many = medians([partial(bench.check_generated, count) for count in KERNEL_COUNTS], runs)
    report(f"`check` of {KERNEL_COUNTS[0]:,} generated kernels", few, few, None)
    kept.append(report(f"`check` of {KERNEL_COUNTS[1]:,}, against that", many, few, MOST_GROWTH))
    return all(kept)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("paddle", type=Path, help="a git checkout of Paddle; it is only read")
    parser.add_argument("--rev", default="HEAD", help="the commit to measure on")
    parser.add_argument("--runs", type=int, default=3, help="each figure is the median of these")
    parser.add_argument("--edit", default=EDITED, help="the kernel file to edit")
    options = parser.parse_args()
    peer = shutil.which("ast-grep", path=Path(sys.executable).parent) or shutil.which("ast-grep")
    if peer is None:
        parser.error("ast-grep is not installed: pip install ast-grep-cli")
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch))
        try:
            commit = git(options.paddle, "rev-parse", "--verify", options.rev).strip()
            git(options.paddle, "clone", "-q", "--shared", "--no-checkout", ".", bench.clone)
            git(bench.clone, "checkout", "-q", "--detach", commit)
        except subprocess.CalledProcessError:
            parser.error(f"cannot clone {options.paddle} at {options.rev}")
        git(bench.clone, "config", "user.name", "Benchmark")
        git(bench.clone, "config", "user.email", "benchmark@example.com")
        return int(not run(bench, peer, options.edit, options.runs))


if __name__ == "__main__":
    sys.exit(main())
