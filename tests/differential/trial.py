"""Run kernels compiled by g++, ask autoreg about them, and compare."""

import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from tests.differential.generator import Kernel

HEADER = Path(__file__).with_name("tensor.h")
COMPILER = ("g++", "-std=c++17", "-O0", "-w", "-pthread")
# From best to worst: a kernel is as good as its worst answer. `imprecise` is `dynamic` for what
# is one dtype on every path that runs.
VERDICTS = ("right", "imprecise", "unknown", "wrong")


@dataclass(frozen=True)
class Result:
    """`seen` and `answers` are by kernel dtype, one of them for each output."""

    kernel: Kernel
    seen: list[dict[str, list[str]]]
    answers: list[dict[str, str]]

    @property
    def verdict(self):
        verdicts = [
            _judge(answers.get(dtype, "absent"), dtypes)
            for seen, answers in zip(self.seen, self.answers, strict=True)
            for dtype, dtypes in seen.items()
        ]
        return max(verdicts, key=VERDICTS.index, default="unknown")

    def __str__(self):
        lines = [f"// {self.verdict}: {', '.join(self.kernel.step.names())}", self.kernel.source()]
        for name, seen, answers in zip(("out", "aux"), self.seen, self.answers, strict=True):
            lines.append(f"// {name} is {seen}; autoreg says {answers}")
        return "\n".join(lines)


def _judge(answer, dtypes):
    if answer == "dynamic":
        return "right" if len(dtypes) > 1 else "imprecise"
    return "unknown" if answer == "unknown" else "right" if [answer] == dtypes else "wrong"


def observe(kernels):
    """For each kernel and output, by kernel dtype, the dtypes that it has on some path."""
    lines, calls = [f'#include "{HEADER}"', "namespace phi {"], []
    for at, kernel in enumerate(kernels):
        lines += [f"namespace k{at} {{", kernel.source(), "}"]
        calls += [
            f"RunEveryPath({at}, k{at}::ProbeKernel<{each}, CPUContext>,"
            f" CppTypeToDataType<{each}>::Type());"
            for each in kernel.types
        ]
    lines += ["}", "int main() {", "using namespace phi;", *calls, "}"]
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(folder, "kernels.cc"), Path(folder, "kernels")
        source.write_text("\n".join(lines), encoding="utf-8")
        subprocess.run([*COMPILER, source, "-o", program], check=True)
        printed = subprocess.run([program], check=True, stdout=subprocess.PIPE, text=True).stdout
    seen = [(defaultdict(set), defaultdict(set)) for _ in kernels]
    for at, dtype, *outputs in map(str.split, printed.splitlines()):
        for table, output in zip(seen[int(at)], outputs, strict=True):
            table[dtype].add(output)
    return [[{key: sorted(table[key]) for key in table} for table in each] for each in seen]


def ask(kernels, options=()):
    """For each kernel and output, by kernel dtype, what `autoreg check` infers."""
    with tempfile.TemporaryDirectory() as root:
        folder = Path(root, "paddle/phi/kernels/cpu")
        folder.mkdir(parents=True)
        for at, kernel in enumerate(kernels):
            function, types = f"Probe{at}Kernel", ", ".join(kernel.types)
            (folder / f"k{at}_kernel.cc").write_text(
                f"namespace phi {{\n{kernel.source(function)}\n}}\n"
                f"PD_REGISTER_KERNEL(k{at}, CPU, ALL_LAYOUT, phi::{function}, {types}) {{}}\n",
                encoding="utf-8",
            )
        command = [sys.executable, "-m", "autoreg", "check", "--repo", root, "--format", "json"]
        command += ["--no-cache", "--jobs", "1", *options]
        done = subprocess.run(command, check=False, capture_output=True, text=True)
    assert done.returncode in (0, 1), done.stderr
    outputs = {site["kernel"]: site["outputs"] for site in json.loads(done.stdout)["registrations"]}
    return [[each["inferred"] for each in outputs[f"k{at}"]] for at in range(len(kernels))]


def compare(kernels, seen, options=()):
    """Kernels that throw on every path have no dtype to compare with, and are left out."""
    results = map(Result, kernels, seen, ask(kernels, options))
    return [result for result in results if result.seen[0]]


def shrunk(results, options=(), observe=observe):
    """Wrong results, each cut down until no simpler kernel is answered wrongly."""
    done = []
    while results:
        offers = [result.kernel.simpler() for result in results]
        kernels = list(dict.fromkeys(kernel for offer in offers for kernel in offer))
        tried = compare(kernels, observe(kernels), options) if kernels else []
        wrong = {each.kernel: each for each in tried if each.verdict == "wrong"}
        smaller = [[wrong[kernel] for kernel in offer if kernel in wrong] for offer in offers]
        done += [result for result, found in zip(results, smaller, strict=True) if not found]
        results = [min(found, key=_size) for found in smaller if found]
    return done


def _size(result):
    return len(result.kernel.step.names())
