"""The findings that a run has or can recall, and the bookkeeping that lets others reuse them."""

from collections.abc import Callable, Collection, Container, Iterable, Sequence
from itertools import islice
from typing import Any

from autoreg.check.cache.ledger import OPERATORS, SHAPERS, THIS_RUN, WRAPPERS, Ledger, Record
from autoreg.check.cache.ledger_file import Saved, folder_needs
from autoreg.infer.runtime.world import World
from autoreg.model.findings import Checked, Finding
from autoreg.model.places import Evidence
from autoreg.model.registrations import Registration
from autoreg.model.settings import Settings
from autoreg.paddle.checkout import DATA_TYPE_HEADER
from autoreg.paddle.kernels.registry import Scan
from autoreg.source import codec

_SCANS_WORTH_SAVING = 20
Traced = tuple[Checked, tuple[str, ...]]  # with the units and searches that it rests on


class Memory:
    """A worker hands its `news` to the parent, which `learn`s them. So does a lone process."""

    def __init__(self, world: World, settings: Settings, cached: bool) -> None:
        self._world = world
        self._registry = world.checkout.registry
        self._saved = Saved(world, settings) if cached else None
        self._ledger = self._saved.load() if self._saved else Ledger()
        self._is_saved = not self._saved or self._saved.is_current
        self._known: dict[Registration, Traced] = {}
        self._decoded: set[bytes] = set()
        self._unrecorded: list[list[Traced]] = []
        self._told: dict[str, int] = {}
        world.linker.results |= self._ledger.searches
        self._scan_otherwise, self._registry.recall = self._registry.recall, self._recall_scan

    def __getitem__(self, registration: Registration) -> Checked:
        checked = self.recall(registration)
        assert checked is not None
        return checked

    def recall(self, registration: Registration) -> Checked | None:
        self._decode(registration.location.file)
        found = self._known.get(registration)
        return found[0] if found else None

    def covers(self, path: str) -> bool:
        """Whether a file has findings on record, or is known to need none."""
        ledger = self._ledger
        if path in ledger.findings:
            return True
        return path in ledger.scans and not self._registry.listed_in(path)

    def load(self, paths: Sequence[str]) -> None:
        """Fetch ahead all that a report on these files will want."""
        tree = self._world.checkout.tree
        tree.prefetch(paths)
        for path in paths:
            self._registry.in_file(path)
            self._decode(path)
            tree.read(path)

    def trace(
        self, check: Callable[[Registration], Checked], registrations: Sequence[Registration]
    ) -> None:
        """Check registrations of one file, and note what each rests on."""
        found = []
        for registration in registrations:
            consulted = self._world.consulted = set(registration.files)
            found.append((check(registration), tuple(sorted(consulted))))
        self._world.consulted = set()
        self._keep(found)
        self._unrecorded += [found] if found else []

    def news(self) -> Ledger:
        """What this process has found out since it was last asked."""
        world, ledger, news = self._world, self._ledger, Ledger()
        for found in self._unrecorded:
            record = self._record(found)
            news.findings.setdefault(found[0][0].registration.location.file, []).append(record)
            self._decoded.add(record.data)
        self._unrecorded = []
        graph, results = world.program.include_graph(), world.linker.results
        for path in self._added("includes", graph, ledger.includes):
            news.includes[path] = [header for header, _ in graph[path]]
        scans = self._registry.scans
        for path in self._added("scans", scans, ledger.scans):
            needs = [path, DATA_TYPE_HEADER, WRAPPERS, *scans[path].headers]
            news.scans[path] = Record(needs, codec.encode(tuple(scans[path])))
        if self._saved:
            for query in self._added("searches", results, ledger.searches):
                news.searches[query] = results[query]
            probes = self._added("probes", world.exists, ledger.absent)
            news.absent = {path for path in probes if not world.exists[path] and _is_inside(path)}
            sought = (header for path in news.scans for header in scans[path].headers)
            news.digests = self._saved.digests([*news.includes, *news.scans, *sought])
            news.is_torn = self._saved.has_moved()
        return news

    def learn(self, news: Ledger) -> None:
        if self._saved:
            self._is_saved &= not news.findings and len(news.scans) < _SCANS_WORTH_SAVING
        self._ledger.add(news)
        for path in news.findings:  # now, while the workers are still at it
            self._decode(path)

    def save(self) -> None:
        if self._saved and not self._is_saved:
            self._saved.save(self._ledger)
            self._is_saved = True

    def resting_on(self, paths: Collection[str], checked: Iterable[Checked]) -> list[Checked]:
        """Those whose analysis has read one of `paths`, or whose operator one of them defines."""
        reaching = self._ledger.reaching(paths)
        operators = self._world.checkout.operators if folder_needs(paths) else None

        def rests(each: Checked) -> bool:
            places = [piece.location for finding in each.findings for piece in _evidence(finding)]
            if operators:
                kernel = each.registration.kernel
                places += [operator.location for operator in operators.for_kernel(kernel)]
                places += [shaper.location for shaper in operators.shapers(kernel)]
            needs = self._known[each.registration][1]
            return not reaching.isdisjoint(needs) or any(place.file in paths for place in places)

        return list(filter(rests, checked))

    def _decode(self, path: str) -> None:
        for record in self._ledger.findings.get(path, ()):
            if record.data not in self._decoded:
                self._decoded.add(record.data)
                self._keep(codec.decode(record.data))

    def _keep(self, found: Iterable[Traced]) -> None:
        self._known.update((each[0].registration, each) for each in found)

    def _record(self, found: list[Traced]) -> Record:
        operators = self._world.checkout.operators
        needs = {OPERATORS, *(need for _, own in found for need in own)}
        if any(operators.has_read_shapers(checked.registration.kernel) for checked, _ in found):
            needs.add(SHAPERS)
        if any(checked.broke_off for checked, _ in found):
            needs.add(THIS_RUN)
        return Record(sorted(needs), codec.encode(tuple(found)))

    def _added(self, name: str, growing: dict[str, Any], known: Container[str]) -> list[str]:
        """The keys that a mapping has gained since the last call, unless they are `known`."""
        count, self._told[name] = len(growing) - self._told.get(name, 0), len(growing)
        return [key for key in islice(reversed(growing), count) if key not in known]

    def _recall_scan(self, path: str) -> Scan | None:
        record = self._ledger.scans.get(path)
        return Scan(*codec.decode(record.data)) if record else self._scan_otherwise(path)


def _evidence(finding: Finding) -> tuple[Evidence, ...]:
    of_faults = (
        piece
        for fault in finding.faults
        for piece in (Evidence(fault.location, fault.note), *fault.evidence)
    )
    return (*finding.evidence, *(finding.supply.evidence if finding.supply else ()), *of_faults)


def _is_inside(path: str) -> bool:
    return not path.startswith(("/", "../"))
