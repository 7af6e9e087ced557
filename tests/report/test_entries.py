from tests.gate.trees import SET_INT64, count_kernel, operator
from tests.helpers import autoreg, write_tree


def test_an_edit_beyond_the_blocks_is_said_in_text_and_json(tmp_path):
    write_tree(tmp_path, count_kernel(block=SET_INT64) | operator(body=""))
    (entry,) = autoreg("patch", "count", "--format", "json", repo=tmp_path).json["entries"]
    (alteration,) = entry["alterations"]
    assert alteration["subject"] == "infermeta" and "CountInferMeta" in alteration["text"]
    assert f"  change: {alteration['text']}\n" in autoreg("patch", "count", repo=tmp_path).stderr
