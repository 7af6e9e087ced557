"""autoreg agrees with g++, or says `unknown`. benchmarks/differential.py is the long run."""

import shutil

import pytest

from tests.differential import trial
from tests.differential.generator import CONSTRUCTS, Generator

pytestmark = pytest.mark.skipif(not shutil.which("g++"), reason="needs g++")


@pytest.fixture(scope="module")
def compiled():
    """A kernel for each construct, and some that combine them."""
    kernels = [Generator(name).showing(construct) for name, construct in CONSTRUCTS.items()]
    generator = Generator("quick")
    kernels += [generator.kernel() for _ in range(50)]
    return kernels, trial.observe(kernels)


@pytest.mark.parametrize("options", [(), ("--no-shortcuts",)], ids=["shortcuts", "no-shortcuts"])
def test_no_answer_is_wrong_and_most_are_right(compiled, options):
    results = trial.compare(*compiled, options)
    assert "\n\n".join(str(each) for each in results if each.verdict == "wrong") == ""
    assert sum(each.verdict == "right" for each in results) >= 0.7 * len(results)


def test_a_wrong_answer_is_noticed_and_shrunk():
    """With made-up runs, every kernel with a swap in it seems answered wrongly."""

    def lying(kernels):
        return [
            [{"float32": ["pstring"]}] * 2 if "swap" in each.step.names() else [{}, {}]
            for each in kernels
        ]

    generator = Generator(0, [CONSTRUCTS[name] for name in ("use-dtype", "swap", "ternary")])
    kernels = [
        each for each in (generator.kernel() for _ in range(9)) if "swap" in each.step.names()
    ]
    largest = max(kernels, key=lambda each: len(each.step.names()))
    (result,) = trial.shrunk(trial.compare([largest], lying([largest])), observe=lying)
    assert result.verdict == "wrong"
    assert len(result.kernel.step.names()) < len(largest.step.names())
