"""What a repository's history says: where branches start, where they go, and how titles begin."""

import os
import re
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from autoreg.deliver import stamp
from autoreg.deliver.branches import NAMESPACE
from autoreg.model.errors import UserError
from autoreg.source.git import resolve_commit, run_git

_TRUNKS = ("develop", "main", "master")
_RELEASE = "release"
_RECENT = 200  # commits
_TAG = re.compile(r"\s*[\[【]([^\]】]+)[\]】]")
_GENERAL_TAG = "PHI"
_HARDWARE = ("CPU", "GPU", "XPU", "DCU", "NPU", "ONEDNN")


def starting_commit(root: Path) -> tuple[str, str | None]:
    """HEAD; or, if it is on one of autoreg's branches, where that starts, and the branch's name."""
    head = resolve_commit(root, "HEAD")
    own = f"refs/heads/{NAMESPACE}/"
    refs = _lines(root, "symbolic-ref", "-q", "HEAD")
    refs = refs or _lines(root, "for-each-ref", "--format=%(refname)", "--points-at", head, own)
    if not refs or not refs[0].startswith(own):
        return head, None
    branch = refs[0].removeprefix("refs/heads/")
    others = (f"--exclude={NAMESPACE}/*", "--branches", f"--exclude=*/{NAMESPACE}/*", "--remotes")
    added = _lines(root, "rev-list", "--first-parent", f"-{_RECENT}", head, "--not", *others, "--")
    for commit in added or [head]:
        if stamp.is_present(run_git(root, "cat-file", "commit", commit)):
            return resolve_commit(root, f"{commit}^"), branch
    raise UserError(
        f"{branch} is checked out, and its commits don't show where it starts; "
        "switch to the branch that the pull requests are for, or name it with --rev"
    )


class History:
    """The history of `commit`, which the user called `rev`. Outside a repository it is empty."""

    def __init__(self, root: Path, commit: str, rev: str) -> None:
        self._root = root
        self._commit = commit
        self._rev = rev

    @cached_property
    def base_branch(self) -> str:
        """The branch that pull requests go to: a trunk or a release, under its remote's name."""
        named = _lines(self._root, "rev-parse", "--symbolic-full-name", self._rev)
        own = next((_short(ref) for ref in named if ref.startswith("refs/")), "")
        if own in _TRUNKS or own.startswith(_RELEASE):
            return own
        trunks = self._refs(_TRUNKS)
        if not trunks:
            return own if own and not own.startswith(f"{NAMESPACE}/") else _TRUNKS[0]
        ahead = _lines(self._root, "rev-list", "--first-parent", self._commit, "--not", *trunks)
        releases = self._refs([f"{_RELEASE}*", f"{_RELEASE}/**"], ahead[-1]) if ahead else []
        return _short(min(releases or trunks, key=self._distance))

    @property
    def is_release(self) -> bool:
        return self.base_branch.startswith(_RELEASE)

    def title_tag(self, backends: Collection[str], is_plugin: bool) -> str | None:
        """The `[TAG]` for a patch of these backends; None unless most recent titles have one.

        It is the tag that the history has for the only backend, or for most commits, or `PHI`.
        """
        tags = self._tags
        total = len(self._subjects)
        only = next(iter(backends)) if len(backends) == 1 else ""
        for_backend = [tag for tag in tags if only and _is_spelling(tag, only)]
        if not tags or (2 * tags.total() < total and not (is_plugin and for_backend)):
            return None
        if for_backend or is_plugin:
            return max(for_backend, key=tags.__getitem__, default=only.upper() or None)
        usual, count = tags.most_common(1)[0]
        return usual if 2 * count > total and usual.upper() not in _HARDWARE else _GENERAL_TAG

    @cached_property
    def _subjects(self) -> list[str]:
        options = ("--no-merges", "--no-show-signature", "--encoding=UTF-8", "--format=%s")
        return _lines(self._root, "log", f"-{_RECENT}", *options, self._commit, "--")

    @cached_property
    def _tags(self) -> Counter[str]:
        return Counter(match[1].strip() for match in map(_TAG.match, self._subjects) if match)

    def _refs(self, names: Sequence[str], containing: str | None = None) -> list[str]:
        patterns = [f"refs/{kind}/{name}" for name in names for kind in ("heads", "remotes/*")]
        options = ["--contains", containing] if containing else []
        return _lines(self._root, "for-each-ref", "--format=%(refname)", *options, *patterns)

    def _distance(self, ref: str) -> tuple[int, str]:
        """How many commits a pull request to `ref` would bring along."""
        counted = _lines(self._root, "rev-list", "--count", self._commit, f"^{ref}", "--")
        return int(counted[0]) if counted else 0, _short(ref)


def _lines(root: Path, *arguments: str) -> list[str]:
    with suppress(UserError):
        return os.fsdecode(run_git(root, *arguments)).split("\n")[:-1]
    return []


def _short(ref: str) -> str:
    return re.sub(r"^refs/(heads|remotes/[^/]+)/", "", ref)


def _is_spelling(tag: str, backend: str) -> bool:
    """`Metax` and `METAX GPU` are spellings of `metax_gpu`."""
    words, own = (re.findall(r"[a-z0-9]+", text.lower()) for text in (tag, backend))
    return bool(words) and words == own[: len(words)]
