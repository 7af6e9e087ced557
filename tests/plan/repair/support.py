"""Trees whose InferMeta is at fault, and what `patch` makes of them."""

from tests.helpers import autoreg, write_tree


class Patched:
    """The outcome of `patch --write`, which a second run must leave as it is."""

    def __init__(self, root, files, names=("pick",), options=()):
        self.root = write_tree(root, files)
        before = {path: (root / path).read_bytes() for path in files}
        run = autoreg("patch", *names, *options, "--write", "--format", "json", repo=root)
        assert run.code in (0, 1), run.stderr
        self.entry = run.json["entries"][0]
        self.status, self.delisted = self.entry["status"], self.entry["delisted"]
        self.todo = "\n".join(self.entry["todo"])
        self.changed = {path for path in files if (root / path).read_bytes() != before[path]}
        assert autoreg("patch", *names, *options, repo=root).stdout == ""

    def code(self, path):
        return " ".join((self.root / path).read_text().split())
