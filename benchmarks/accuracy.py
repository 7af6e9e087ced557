"""Score `autoreg check` against the answer keys, and count unknown outputs.

    python benchmarks/accuracy.py PADDLE_CLONE [--plugins PADDLECUSTOMDEVICE_CLONE]

The clone needs the commits of REVISIONS; its work tree isn't read. See docs/accuracy.md.
"""

import argparse
import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

import score

KEYS = Path(__file__).parent / "keys"
# For each revision, its keys with the field that they describe.
REVISIONS = {
    "883b6aba8b": [("campaign.tsv", "inferred")],
    "v2.6.2": [("observed-2.6.2.tsv", "inferred"), ("registry-2.6.2.tsv", "registered")],
    "v3.0.0-beta2": [],
}


def check(*arguments):
    command = [sys.executable, "-m", "autoreg", "check", "--format", "json", *map(str, arguments)]
    done = subprocess.run(command, stdout=subprocess.PIPE, check=False)
    if done.returncode not in (0, 1):
        sys.exit(f"autoreg check exited with {done.returncode}")
    return json.loads(done.stdout)


def statuses(report):
    counts = Counter(out["status"] for site in report["registrations"] for out in site["outputs"])
    listed = ", ".join(f"{count} {status}" for status, count in counts.most_common())
    return f"{counts.total()} outputs: {listed}; {counts['unknown'] / counts.total():.1%} unknown"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("paddle", type=Path)
    parser.add_argument("--plugins", type=Path, help="checked against PADDLE_CLONE's work tree")
    args = parser.parse_args()
    wrong = False
    for revision, keys in REVISIONS.items():
        report = check("--repo", args.paddle, "--rev", revision)
        print(f"{revision}: {statuses(report)}")
        for name, field in keys:
            results = score.score(score.read_key(KEYS / name), report, field, field == "registered")
            print(f"  {name}: {score.summary(results)}")
            for row, verdict in results:
                wrong |= verdict == "wrong"
                if verdict != "right":
                    print(f"    {verdict:9} {row.kernel} {row.backend} output {row.output}")
    if args.plugins:
        print(f"plugins: {statuses(check('--repo', args.plugins, '--paddle', args.paddle))}")
        print(f"plugins alone: {statuses(check('--repo', args.plugins))}")
    return int(wrong)


if __name__ == "__main__":
    sys.exit(main())
