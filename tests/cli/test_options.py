"""`--select`, `--fail-on`, `--backend` and `--no-shortcuts`."""

import pytest

from autoreg.cli import session
from autoreg.model.code_lists import parse_codes
from autoreg.model.faults import INFERMETA_CODES, Code
from autoreg.model.settings import Settings
from tests.helpers import EXAMPLE, KERNELS, autoreg, kernel_file, write_tree

AS_INT = "dev_ctx.template Alloc<int>(out);"


@pytest.fixture
def root(tmp_path):
    files = kernel_file("count", AS_INT) | kernel_file("lost", "Mystery(out);", backend="GPU")
    return write_tree(tmp_path, files)


def codes(run):
    outputs = [output for site in run.json["registrations"] for output in site["outputs"]]
    return [fault["code"] for output in outputs for fault in output["faults"]]


@pytest.mark.parametrize(
    ("lists", "expected"),
    [
        (["infermeta"], INFERMETA_CODES),
        (["wrong"], {Code.WRONG}),
        (["Missing, empty_input,", "unk"], {Code.MISSING, Code.EMPTY_INPUT, Code.UNKNOWN}),
        (["all"], set(Code)),
    ],
)
def test_codes_are_named_by_their_beginnings(lists, expected):
    assert parse_codes(lists) == expected


@pytest.mark.parametrize("option", ["--select", "--fail-on"])
@pytest.mark.parametrize("value", ["mising", "missing,unset", "", ","])
def test_what_names_no_code_is_refused(root, option, value):
    error = autoreg("check", option, value, repo=root).error
    assert option in error and "infermeta-unset" in error


def test_a_fault_has_a_code_an_impact_a_place_and_a_case():
    (site,) = autoreg("check", "abs", "--format", "json", repo=EXAMPLE).json["registrations"]
    fault = site["outputs"][0]["faults"][0]
    assert (fault["code"], fault["impact"]) == ("missing", "static-build")
    assert (fault["file"], fault["line"]) == (f"{KERNELS}/cpu/abs_kernel.cc", site["line"])
    assert "registered complex64, produced float32" in fault["note"]


@pytest.mark.parametrize(
    ("options", "status", "found"),
    [
        ([], 1, ["missing", "unknown"]),
        (["--select", "unknown"], 0, ["unknown"]),
        (["--fail-on", "wrong"], 0, ["missing", "unknown"]),
        (["--backend", "gpu"], 0, ["unknown"]),
        (["count", "lost", "--backend", "GPU"], 0, ["unknown"]),
        (["--backend", "GPU", "--fail-on", "unknown"], 1, ["unknown"]),
        (["--backend", "GPU", "--backend", "CPU", "--no-shortcuts"], 1, ["missing", "unknown"]),
    ],
)
def test_options_narrow_what_is_sought_and_what_fails(root, options, status, found):
    run = autoreg("check", *options, "--format", "json", repo=root)
    assert (run.code, codes(run)) == (status, found)


@pytest.mark.parametrize("command", [["check"], ["patch", "count"], ["batch", "--dry-run"]])
def test_a_backend_that_the_tree_lacks_is_refused(root, command):
    assert "'GPX'; found CPU, GPU" in autoreg(*command, "--backend", "GPX", repo=root).error


@pytest.mark.parametrize("command", [["check"], ["patch", "count"], ["batch", "--dry-run"]])
def test_the_configuration_gives_the_runner_its_settings(root, command, monkeypatch):
    seen = []

    class Recorded(session.Runner):
        def __init__(self, *arguments, settings, **others):
            super().__init__(*arguments, settings=settings, **others)
            seen.append(settings)

    monkeypatch.setattr(session, "Runner", Recorded)
    config = 'select = ["missing", "infermeta"]\nbackend = "CPU"\nno-shortcuts = true\n'
    autoreg(*command, repo=write_tree(root, {".autoreg.toml": config}))
    wanted = frozenset({Code.MISSING, *INFERMETA_CODES})
    assert seen == [Settings(wanted, frozenset({"CPU"}), shortcuts=False)]


def test_the_command_line_overrides_the_configured_codes(root):
    write_tree(root, {".autoreg.toml": '[check]\nfail-on = "wrong"\n'})
    assert autoreg("check", repo=root).code == 0
    assert autoreg("check", "--fail-on", "all", repo=root).code == 1
