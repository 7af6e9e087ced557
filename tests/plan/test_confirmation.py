"""A patch stands only if its kernels give the same answers with no statement skipped."""

from autoreg.infer.shortcuts import statement_skipping
from tests.helpers import autoreg, kernel_file, write_tree

ALLOCATE = "dev_ctx.template Alloc<int64_t>(out);"


def entry(root, body):
    write_tree(root, kernel_file("demo", body))
    (found,) = autoreg("patch", "demo", "--format", "json", "--jobs", 1, repo=root).json["entries"]
    return found


def test_a_statement_that_was_wrongly_skipped_blocks_the_patch(tmp_path, monkeypatch):
    skipped = statement_skipping.skipped

    def careless(m, statement):
        return (m.skips_statements and "Alloc<bool>" in statement.text) or skipped(m, statement)

    monkeypatch.setattr(statement_skipping, "skipped", careless)
    found = entry(tmp_path, f"{ALLOCATE} dev_ctx.template Alloc<bool>(out);")
    assert found["status"] == "blocked"
    assert "has `out` bool when it is read in full" in found["todo"][0]


def test_a_check_that_always_fails_contradicts_nothing(tmp_path):
    body = f'{ALLOCATE} int arity = 1; PADDLE_ENFORCE_EQ(arity, 2, "only binary");'
    assert entry(tmp_path, body)["status"] == "ready"
