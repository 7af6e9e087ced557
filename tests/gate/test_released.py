"""What the released version wrote and promised, on a tree that has InferMeta faults too."""

import json
import shutil
from pathlib import Path

import pytest

from tests.gate.trees import faults
from tests.helpers import autoreg, git_init, replace_in

RELEASED = Path(__file__).with_name("released")
KERNELS = "paddle/phi/kernels/cpu/count_kernel.cc"
LATER = [f"{name} CPU infermeta-wrong" for name in ("absent", "absent", "excused", "right")]


@pytest.fixture
def root(tmp_path):
    return Path(shutil.copytree(RELEASED, tmp_path / "tree"))


def stored(name):
    return json.loads((RELEASED / name).read_bytes())


def assert_kept(old, new):
    """Every key is still there with its value, but for the wording and length of the reasons."""
    if isinstance(old, dict):
        for key in old.keys() - {"evidence"}:
            assert_kept(old[key], new[key])
        assert old.keys() <= new.keys()
    elif isinstance(old, list):
        for pair in zip(old, new, strict=True):
            assert_kept(*pair)
    else:
        assert old == new


def test_the_json_has_only_gained_keys(root):
    assert_kept(stored("check.json"), autoreg("check", "--format", "json", repo=root).json)


def test_alerts_keep_their_rule_level_and_fingerprint(root):
    def alerts(document):
        results = document["runs"][0]["results"]
        return {(r["ruleId"], r["level"], str(r["partialFingerprints"])) for r in results}

    assert alerts(stored("check.sarif")) < alerts(
        autoreg("check", "--format", "sarif", repo=root).json
    )


@pytest.mark.parametrize(
    ("name", "status"),
    {
        "absent": 1,
        "narrow": 1,
        "surplus": 1,
        "vague": 0,
        "lost": 0,
        "excused": 0,
        "right": 0,
    }.items(),
)
def test_exit_statuses_hold(root, name, status):
    assert autoreg("check", name, repo=root).code == status


def test_a_version_1_baseline_speaks_only_of_its_four_codes(root):
    run = autoreg("check", "--baseline", root / "baseline.json", "--format", "json", repo=root)
    assert (run.code, run.json["registrations"]) == (0, [])
    assert "6 known from before" in run.stderr
    assert f"autoreg check --write-baseline {root / 'baseline.json'}" in run.stderr
    assert [each["reason"] for each in run.json["unused_ignores"]] == ["outside any block"]


@pytest.mark.parametrize(
    ("option", "status"), [("--select=infermeta", 0), ("--select=all", 0), ("--fail-on=inferm", 1)]
)
def test_other_codes_are_reported_when_an_option_names_them(root, option, status):
    run = autoreg("check", "--baseline", root / "baseline.json", option, "--format=json", repo=root)
    assert (run.code, faults(run)) == (status, LATER)


def test_a_known_status_stays_out_of_a_report_on_a_new_fault(root):
    options = ("--baseline", root / "baseline.json", "--select", "all", "--format", "json")
    (output,) = autoreg("check", "absent", *options, repo=root).json["registrations"][0]["outputs"]
    assert (output["status"], output["known"]) == ("ok", {"status": "missing"})
    assert "fix" not in output


def test_a_version_1_baseline_still_catches_what_is_new(root):
    replace_in(root / KERNELS, "float, double) {}", "float, double, int) {}")
    run = autoreg("check", "--baseline", root / "baseline.json", "--format", "json", repo=root)
    assert (run.code, faults(run)) == (1, ["absent CPU missing"])


def test_updating_one_name_of_a_version_1_baseline_claims_no_more_codes(root):
    file = root / "baseline.json"
    assert autoreg("check", "right", "--write-baseline", file, repo=root).code == 0
    run = autoreg("check", "--baseline", file, "--format", "json", repo=root)
    assert (run.code, faults(run)) == (0, [])


def test_writing_it_anew_takes_in_every_code(root):
    file = root / "baseline.json"
    (root / ".autoreg.toml").write_text('[check]\nbaseline = "baseline.json"\n')
    autoreg("check", "--write-baseline", file, repo=root)
    run = autoreg("check", "--fail-on", "all", repo=root)
    assert (run.code, "note:" in run.stderr) == (0, False)


def test_since_does_not_fail_on_a_new_fault_of_a_later_code(root):
    git_init(root)
    replace_in(root / "paddle/phi/infermeta/unary.cc", "x.dtype()", "DataType::BOOL")
    run = autoreg("check", "--since", "HEAD", "--format", "json", repo=root)
    assert (run.code, faults(run)) == (0, LATER)
