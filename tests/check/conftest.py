import pytest

from autoreg.check import runner
from tests.check.support import FILES, check
from tests.helpers import write_tree


@pytest.fixture
def root(tmp_path):
    return write_tree(tmp_path / "tree", FILES)


@pytest.fixture
def analysed(monkeypatch):
    """The kernels that this process has analysed."""
    kernels = set()
    check_one = runner.check_one

    def counting(analyzer, codes, registration):
        kernels.add(registration.kernel)
        return check_one(analyzer, codes, registration)

    monkeypatch.setattr(runner, "check_one", counting)
    return kernels


@pytest.fixture
def redone(analysed):
    """Checks a tree, requires the output of a run with no cache, and gives the kernels analysed."""

    def run(root, *arguments):
        expected = check(root, "--no-cache", *arguments)
        analysed.clear()
        assert check(root, "--jobs", 1, *arguments) == expected
        run.outputs.append(expected)
        return set(analysed)

    run.outputs = []
    return run
