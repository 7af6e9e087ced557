"""The ledger of a checkout in the cache: loading it, bringing it up to date, and saving it."""

import os
from collections.abc import Iterable

from autoreg.check.cache.ledger import OPERATORS, SHAPERS, UNRESOLVED, WRAPPERS, Ledger
from autoreg.cxx.linker import Linker
from autoreg.infer.kernels import infer_meta_lookup
from autoreg.infer.kernels.forward_operator import kernel_need
from autoreg.infer.runtime.world import World
from autoreg.model.errors import UserError
from autoreg.model.settings import Settings
from autoreg.paddle import readers
from autoreg.paddle.checkout import DATA_TYPE_HEADER
from autoreg.paddle.executor import branches, placeholders
from autoreg.paddle.kernels.layout import HEADERS
from autoreg.paddle.kernels.survey import Sketch, Survey
from autoreg.paddle.operators import fluid_ops, op_yaml, signatures
from autoreg.source import cache
from autoreg.source.digests import Digests
from autoreg.source.revision import RevisionTree

# Folders that are searched as a whole: the need that stands for each, and the files that count.
_FOLDERS = (
    *((OPERATORS, folder, (".yaml",)) for folder in op_yaml.FOLDERS),
    *((OPERATORS, folder, (".cc",)) for folder in signatures.FOLDERS),
    (OPERATORS, infer_meta_lookup.FOLDER, (".h",)),
    *((OPERATORS, path, (".cc",)) for path in readers.FILES),
    *((SHAPERS, path, (".cc", ".h")) for path in placeholders.FILES),
    (SHAPERS, fluid_ops.FOLDER, (".cc", *HEADERS)),
    (SHAPERS, branches.FOLDER, ("/" + branches.FILE_NAME,)),
)
_MOST_SCANNED = 200  # changed files; with more, any kernel may have gained a registration
_WORTH_BORROWING = 20  # files whose findings were lost


def folder_needs(paths: Iterable[str]) -> set[str]:
    """The needs that stand for whole folders, if one of `paths` is in them."""
    return {
        need
        for path in paths
        for need, folder, endings in _FOLDERS
        if path.startswith(folder) and path.endswith(endings)
    }


class Saved:
    """A checkout has one entry for its work tree and one for its commits. Each draws on both."""

    def __init__(self, world: World, settings: Settings) -> None:
        self._world = world
        self._checkout = checkout = world.checkout
        self._trees = [tree for tree in (checkout.tree, checkout.paddle) if tree]
        self._digests = [Digests(tree) for tree in self._trees]
        where = [os.path.realpath(tree.root) for tree in self._trees]
        subject = where, checkout.is_plugin, sorted(map(str, settings.codes)), settings.shortcuts
        self._keys = [repr((*subject, kind)) for kind in ("work tree", "commit")]
        self._is_commit = isinstance(checkout.tree, RevisionTree)
        if self._is_commit:
            self._keys.reverse()
        self.is_current = False  # whether the entry holds just what `load` gave

    def load(self) -> Ledger:
        """All the saved results that hold for the checkout as it is now."""
        ledger = None
        for key in self._keys:
            if (data := cache.load(key)) is None:
                continue
            found = Ledger.parse(data)
            try:
                changed, lost = self._bring_up_to_date(found)
            except UserError:  # an unreadable file stops a run only where it does without a cache
                continue
            self.is_current = key == self._keys[0] and not changed
            if ledger is None:
                ledger = found
            else:
                ledger.add(found)
            is_enough = lost < _WORTH_BORROWING and 2 * len(ledger.findings) > len(found.survey[0])
            if is_enough and not self._is_commit:
                break
        return ledger or Ledger(digests=self.digests(self._listed()))

    def digests(self, paths: Iterable[str]) -> list[dict[str, str]]:
        """Those of `paths` in each tree."""
        paths = list(paths)
        return [{path: digests[path] for path in paths} for digests in self._digests]

    def has_moved(self) -> bool:
        """Whether this process has seen a file change."""
        return any(tree.has_moved for tree in self._trees)

    def save(self, ledger: Ledger) -> None:
        if not ledger.is_torn and not self.has_moved():
            ledger.stamps = [digests.stamps for digests in self._digests]
            sketches, shared, users = self._checkout.registry.survey
            ledger.survey = {path: tuple(each) for path, each in sketches.items()}, shared, users
            cache.store(self._keys[0], ledger.dump())

    def _listed(self) -> set[str]:
        """The files that are found by listing folders, and not through an `#include`."""
        checkout = self._checkout
        tree = checkout.paddle or checkout.tree
        searched = (p for _, at, endings in _FOLDERS for p in tree.files(at) if p.endswith(endings))
        named = DATA_TYPE_HEADER, *readers.FILES, *placeholders.FILES, *checkout.cmake_files()
        return {*named, *checkout.sources(), *self._world.sources(), *searched}

    def _bring_up_to_date(self, ledger: Ledger) -> tuple[bool, int]:
        """Whether anything has changed, and how many files have lost their findings."""
        for digests, stamps in zip(self._digests, ledger.stamps, strict=True):
            digests.offer(stamps)
        now = self.digests(self._listed().union(ledger.digests[0]))
        changed = {
            path
            for old, new in zip(ledger.digests, now, strict=True)
            for path, _ in new.items() - old.items()
        }
        ledger.digests = now
        needs = changed | folder_needs(changed) | self._search_again(ledger, changed)
        if any(tree.exists(path) for path in ledger.absent for tree in self._trees):
            needs.add(UNRESOLVED)
        sketches, shared, users = ledger.survey
        earlier = Survey({path: Sketch(*each) for path, each in sketches.items()}, shared, users)
        registry = self._checkout.registry
        registry.survey = registry.update(earlier, changed)
        if registry.survey.shared != shared:
            needs.add(WRAPPERS)
        if len(changed) <= _MOST_SCANNED:
            registering = changed.intersection(registry.files)
            needs |= {kernel_need(r.kernel) for path in registering for r in registry.in_file(path)}
        else:
            needs |= set(map(kernel_need, registry.names))
        is_restamped = any(
            digests.stamps != old for digests, old in zip(self._digests, ledger.stamps, strict=True)
        )
        return bool(needs) or is_restamped, ledger.drop(needs)

    def _search_again(self, ledger: Ledger, changed: set[str]) -> set[str]:
        """Update the searches from the changed files alone, and give those that come out anew."""
        sources = [path for path in self._world.sources() if path in changed]
        self._checkout.tree.prefetch(sources)
        linker, differing = Linker(lambda: sources, self._world.read), set()
        for query, before in ledger.searches.items() if changed else ():
            after = [*(path for path in before if path not in changed), *linker.search(query)]
            if set(after) != set(before):
                ledger.searches[query] = after
                differing.add(query)
        return differing
