"""Count a plugin's unknown outputs, and compare its answers with those of Paddle's GPU.

    python benchmarks/plugins.py PADDLECUSTOMDEVICE PADDLE [--backend NAME]... [--sample 40]

Both are work trees. See docs/vendor.md for the method.
"""

import argparse
import random
import sys
from collections import Counter, defaultdict
from pathlib import Path

from accuracy import check

BACKENDS = ("metax_gpu", "iluvatar_gpu", "musa")
PADDLES_GPU = ("GPU", "KPS", "GPUDNN", "ALL_BACKEND")
MOST_UNKNOWN = 0.12
MOST_DIFFERING = 0.02
STATUS_CODES = "missing,wrong,imprecise,unknown"


def outputs(repo, backends, *options):
    chosen = [word for backend in backends for word in ("--backend", backend)]
    report = check("--repo", repo, "--select", STATUS_CODES, *chosen, *options)
    return [(site, output) for site in report["registrations"] for output in site["outputs"]]


def share(part, whole):
    return f"{part} of {whole} ({part / max(whole, 1):.1%})"


def place(site, output):
    where = f"{site['file']}:{site['line']}"
    return f"{where}: {site['kernel']} output {output['index']} `{output['name']}`"


def count_unknown(ours):
    """Print the unknown outputs by backend and by cause, and give their share."""
    unknown = [(site, output) for site, output in ours if output["status"] == "unknown"]
    print(f"unknown: {share(len(unknown), len(ours))}")
    by_backend = Counter(site["backend"] for site, _ in unknown)
    for backend, total in Counter(site["backend"] for site, _ in ours).items():
        print(f"  {backend}: {share(by_backend[backend], total)}")
    for cause, count in Counter(output["cause"] for _, output in unknown).most_common():
        kernels = {site["kernel"] for site, output in unknown if output["cause"] == cause}
        print(f"  {cause}: {count} outputs of {len(kernels)} kernels")
    return len(unknown) / len(ours)


def compare(ours, paddles):
    """Print the outputs that differ from Paddle's, and give their share.

    An output is compared for the kernel dtypes at which both sides have an answer. Where Paddle has
    several registrations of the kernel, any of their answers will do.
    """
    theirs = defaultdict(set)
    for site, output in paddles:
        for dtype, value in output["inferred"].items():
            if value != "unknown":
                theirs[site["kernel"], output["index"], dtype].add(value)
    compared, differing = 0, []
    for site, output in ours:
        cells = [
            (dtype, value, answers)
            for dtype, value in output["inferred"].items()
            if value != "unknown" and (answers := theirs[site["kernel"], output["index"], dtype])
        ]
        compared += bool(cells)
        for dtype, value, answers in [cell for cell in cells if cell[1] not in cell[2]][:1]:
            gpu = " or ".join(sorted(answers))
            differing.append(f"{place(site, output)}: for {dtype} {value}, but {gpu} in Paddle")
    print(f"differing from Paddle's GPU: {share(len(differing), compared)}")
    print("".join(f"  {line}\n" for line in differing), end="")
    return len(differing) / max(compared, 1)


def draw(ours, count, seed):
    found = [each for each in ours if each[1]["status"] in ("missing", "wrong")]
    drawn = random.Random(seed).sample(found, min(count, len(found)))
    print(f"findings: {len(found)}; {len(drawn)} drawn with seed {seed}")
    for site, output in sorted(drawn, key=lambda each: each[0]["kernel"]):
        first = output["evidence"][0]
        print(f"  {place(site, output)}: {output['status']}; {output.get('fix', 'no fix')}")
        print(f"    {first['file']}:{first['line']}: {first['note']}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("plugins", type=Path)
    parser.add_argument("paddle", type=Path)
    parser.add_argument("--backend", action="append", help=f"default: {', '.join(BACKENDS)}")
    parser.add_argument("--sample", type=int, default=0, help="draw this many findings to read")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    ours = outputs(args.plugins, args.backend or BACKENDS, "--paddle", args.paddle)
    unknown = count_unknown(ours)
    differing = compare(ours, outputs(args.paddle, PADDLES_GPU))
    draw(ours, args.sample, args.seed)
    return int(unknown > MOST_UNKNOWN or differing > MOST_DIFFERING)


if __name__ == "__main__":
    sys.exit(main())
