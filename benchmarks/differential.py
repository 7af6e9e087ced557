"""Compare autoreg with g++ on generated kernels. Run it from the project's root:

    python -m benchmarks.differential [--kernels 5000] [OPTION OF `autoreg check`...]

See docs/soundness.md.
"""

import argparse
import hashlib
import json
import sys
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path

from tests.differential import trial
from tests.differential.generator import CONSTRUCTS, Generator

BATCH = 250  # kernels per call of g++, which takes a second to read the standard headers


def observe(kernels, store):
    """`trial.observe`, for the kernels whose runs aren't yet in the file `store`."""
    known = json.loads(store.read_text()) if store and store.exists() else {}
    keys = [hashlib.sha256(f"{k.source()}{k.types}".encode()).hexdigest()[:16] for k in kernels]
    if new := {key: kernel for key, kernel in zip(keys, kernels, strict=True) if key not in known}:
        known |= zip(new, trial.observe(list(new.values())), strict=True)
        if store:
            store.write_text(json.dumps(known))
    return [known[key] for key in keys]


def generated(args):
    if args.each is None:
        generator = Generator(args.seed)
        return [generator.kernel() for _ in range(args.kernels)]
    kernels = []
    for name in args.each or CONSTRUCTS:
        generator = Generator(f"{args.seed} {name}")
        kernels += [generator.showing(CONSTRUCTS[name]) for _ in range(args.samples)]
    return kernels


def print_by_construct(results):
    worst = defaultdict(list)
    for result in results:
        worst[result.kernel.step.names()[-1]].append(result.verdict)
    for verdict in trial.VERDICTS[1:]:
        names = [n for n, found in worst.items() if max(found, key=trial.VERDICTS.index) == verdict]
        print(f"{len(names)} {verdict}: {' '.join(names)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__.split(".")[0], allow_abbrev=False)
    parser.add_argument("--kernels", type=int, default=5000)
    parser.add_argument("--seed", default="0")
    parser.add_argument("--each", nargs="*", metavar="CONSTRUCT", help="try these alone, or all")
    parser.add_argument("--samples", type=int, default=3, help="kernels per construct of --each")
    parser.add_argument("--show", type=int, default=10, help="how many kernels to print")
    parser.add_argument("--verdict", choices=trial.VERDICTS, default="wrong", help="which to print")
    parser.add_argument("--store", type=Path, help="a file that keeps what compiled kernels did")
    args, options = parser.parse_known_args()
    if strangers := set(args.each or ()) - set(CONSTRUCTS):
        parser.error(f"no such construct: {', '.join(sorted(strangers))}")
    kernels, results = generated(args), []
    observed = partial(observe, store=args.store)
    for start in range(0, len(kernels), BATCH):
        batch = kernels[start : start + BATCH]
        results += trial.compare(batch, observed(batch), options)
    shown = [result for result in results if result.verdict == args.verdict][: args.show]
    if args.each is None and args.verdict == "wrong":
        shown = trial.shrunk(shown, options, observed)
    print(*shown, sep="\n\n")
    if args.each is not None:
        print_by_construct(results)
    counts = Counter(result.verdict for result in results)
    listed = (
        f"{counts[each]} {each} ({counts[each] / len(results):.1%})" for each in trial.VERDICTS
    )
    print(
        f"{len(results)} kernels: {', '.join(listed)}; {len(kernels) - len(results)} always throw"
    )
    return int(counts["wrong"] > 0)


if __name__ == "__main__":
    sys.exit(main())
