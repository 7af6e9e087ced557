"""Score `autoreg check` on the kernels of idioms/, laid over a checkout of Paddle 3.0.

    python benchmarks/idioms.py PADDLE_WORK_TREE [OPTION OF `autoreg check`...]

The checkout is only read. See docs/soundness.md.
"""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

import score
from accuracy import KEYS, check

IDIOMS = Path(__file__).parent / "idioms"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("paddle", type=Path)
    args, options = parser.parse_known_args()
    if not (args.paddle / "paddle/phi/kernels/cpu").is_dir():
        parser.error(f"{args.paddle} is not a work tree of Paddle")
    key = score.read_key(KEYS / "idioms.tsv")
    with tempfile.TemporaryDirectory() as root:
        for folder in ("paddle/phi", "paddle/common"):
            shutil.copytree(args.paddle / folder, Path(root, folder))
        shutil.copytree(IDIOMS, Path(root, "paddle/phi/kernels/cpu"), dirs_exist_ok=True)
        kernels = dict.fromkeys(row.kernel for row in key)
        report = check("--repo", root, "--no-cache", *options, *kernels)
    outputs = {
        (site["kernel"], output["index"]): output["inferred"]
        for site in report["registrations"]
        for output in site["outputs"]
    }
    results = score.score(key, report)
    for row, verdict in results:
        if verdict != "right":
            found = outputs.get((row.kernel, row.output))
            print(f"{verdict:9} {row.kernel} output {row.output}: {found}, not {row.accepted}")
    print(score.summary(results))
    return int(any(verdict == "wrong" for _, verdict in results))


if __name__ == "__main__":
    sys.exit(main())
