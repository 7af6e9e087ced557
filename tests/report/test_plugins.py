"""What a vendor is told: drift from Paddle's block, and what went unanalysed."""

import json
import re
import shutil

from tests.helpers import autoreg, git_init, write_tree
from tests.paddle.plugins.trees import ACME, BODY, INT64, REGISTER, body, plugin, register, sites


def columns(text):
    return [re.split(r" +\| +", line.strip()) for line in text.splitlines() if " | " in line]


def test_paddles_block_stands_beside_a_copy_that_lacks_its_line(tmp_path):
    root = plugin(tmp_path)
    for command in (["check"], ["explain", "pick"]):
        text = autoreg(*command, repo=root).stdout
        assert columns(text) == [["acme", "Paddle GPU"], ["(empty)", INT64]]
        assert f"differs from Paddle's, at {BODY}:" in text
    (drift,) = [site["drift"] for site in sites(root)]
    assert (drift["file"], drift["block"], drift["outputs"]) == (BODY, [INT64], [0])


def test_a_copy_that_differs_without_a_fault_is_a_note(tmp_path):
    root = plugin(tmp_path, {REGISTER: register(block=INT64)}, {BODY: body("int64_t", block="")})
    assert "Not listed: 1 note." in autoreg("check", repo=root).stderr
    assert columns(autoreg("check", "--all", repo=root).stdout)[1] == [INT64, "(empty)"]


def test_what_no_build_makes_is_counted_and_listed_on_request(tmp_path):
    root = plugin(tmp_path, {f"{ACME}/old/left.cu": register("gone")})
    run = autoreg("check", repo=root)
    assert "Not built, so not checked: 1 registration." in run.stderr and "gone" not in run.stdout
    assert (
        "left.cu:2: note: pick (gone) is not built: " in autoreg("check", "--all", repo=root).stdout
    )


def test_sarif_points_at_no_file_of_paddles(tmp_path):
    run = autoreg("check", "--format", "sarif", repo=plugin(tmp_path))
    (result,) = run.json["runs"][0]["results"]
    assert set(re.findall(r'"uri": "(.*?)"', json.dumps(result))) == {REGISTER}
    assert f"in Paddle, {BODY}:" in result["message"]["text"]


def test_an_empty_submodule_is_pointed_out_once_and_can_fail_the_gate(tmp_path):
    shutil.rmtree(plugin(tmp_path) / "Paddle")
    git_init(write_tree(tmp_path, {".gitmodules": '[submodule "Paddle"]\n\tpath = Paddle\n'}))
    run = autoreg("check", "--fail-on", "unknown", repo=tmp_path)
    assert run.code == 1 and "unknown: pick (acme)" in run.stdout
    assert run.stderr.endswith("  1 output: the body is in Paddle, which wasn't found\n")
    assert autoreg("check", "--since", "HEAD", repo=tmp_path).stderr.count("git submodule up") == 1
    assert sites(tmp_path)[0]["outputs"][0]["cause"] == "no-paddle"
