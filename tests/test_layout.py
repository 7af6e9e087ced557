"""The limits that keep the source easy to find one's way in."""

import ast
from collections import Counter, defaultdict

import grimp
import pytest

from tests.helpers import PROJECT

MODULES = [path for path in (PROJECT / "autoreg").rglob("*.py") if path.name != "__init__.py"]


@pytest.fixture(scope="module")
def circles():
    """The sets of modules that all import each other, counting imports for types."""
    graph = grimp.build_graph("autoreg", cache_dir=None)
    return {
        frozenset(graph.find_upstream_modules(each) & graph.find_downstream_modules(each) | {each})
        for each in graph.modules
    }


def test_no_folder_has_more_than_22_modules():
    counts = Counter(path.parent for path in MODULES)
    assert {folder.name: count for folder, count in counts.items() if count > 22} == {}


def test_no_import_circle_crosses_a_folder(circles):
    crossing = [each for each in circles if len({name.rpartition(".")[0] for name in each}) > 1]
    assert crossing == []


def test_no_import_circle_has_more_than_16_modules(circles):
    assert [sorted(each) for each in circles if len(each) > 16] == []


def test_no_public_type_name_is_defined_twice():
    homes = defaultdict(list)
    for path in MODULES:
        for node in ast.parse(path.read_bytes()).body:
            if isinstance(node, ast.ClassDef) and not node.name.startswith("_"):
                homes[node.name].append(path.stem)
    assert {name: stems for name, stems in homes.items() if len(stems) > 1} == {}
