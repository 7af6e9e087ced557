"""Compare the answers of `autoreg check` with and without shortcuts.

    python benchmarks/shortcuts.py WITH.json WITHOUT.json

The exit status is 1 if the two give an output different dtypes. See docs/soundness.md.
"""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path

# From the best to the worst. An output counts as its worst kernel dtype.
VERDICTS = ("same", "unknown", "unwritten", "conflict")


def outputs(path):
    sites = json.loads(path.read_bytes())["registrations"]
    return [
        (f"{site['file']}:{site['line']} {site['kernel']} output {output['index']}", output)
        for site in sites
        for output in site["outputs"]
    ]


def verdict(one, other):
    if one == other:
        return "same"
    return next((word for word in ("unknown", "unwritten") if word in (one, other)), "conflict")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("reports", type=Path, nargs=2)
    quick, thorough = map(outputs, parser.parse_args().reports)
    if [name for name, _ in quick] != [name for name, _ in thorough]:
        sys.exit("the two reports aren't of the same kernels")
    counts = Counter()
    for (name, one), (_, other) in zip(quick, thorough, strict=True):
        pairs = [(answer, other["inferred"][dtype]) for dtype, answer in one["inferred"].items()]
        worst = max((verdict(*pair) for pair in pairs), key=VERDICTS.index, default="same")
        counts[worst] += 1
        if worst != "same":
            print(f"{worst:9} {name}: {one['status']} with shortcuts, {other['status']} without")
    print(f"{counts.total()} outputs:", ", ".join(f"{counts[each]} {each}" for each in VERDICTS))
    return int(counts["conflict"] > 0)


if __name__ == "__main__":
    sys.exit(main())
