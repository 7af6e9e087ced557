import pytest

from autoreg.model.plans import Target
from autoreg.paddle.executor.blacklist import NAME
from autoreg.plan.blocks import editor
from autoreg.plan.planner import default_targets, plan
from tests.helpers import write_tree
from tests.plan.support import (
    EXECUTOR,
    FILE,
    blacklist,
    patched,
    planned,
    registration,
    runner_for,
    setter,
)


@pytest.mark.parametrize(
    ("outputs", "listed", "status", "delisted", "lines"),
    [
        (["T"], False, "nothing", False, []),
        (["T"], True, "ready", True, []),
        (["unwritten"], True, "ready", True, []),
        (["bool"], False, "ready", False, [setter(0, "BOOL")]),
        (["bool"], True, "ready", True, [setter(0, "BOOL")]),
        (["unknown"], True, "blocked", False, []),
        (["bool", "unknown"], True, "partial", False, [setter(0, "BOOL")]),
        (["dynamic"], True, "partial", False, [setter(0, "UNDEFINED")]),
        (["dynamic"], False, "blocked", False, []),
        (["bool", "dynamic"], False, "partial", False, [setter(0, "BOOL")]),
    ],
)
def test_status(tmp_path, outputs, listed, status, delisted, lines):
    files = {FILE: registration(), EXECUTOR: blacklist("other", *["op"] * listed)}

    (entry,) = patched(tmp_path, files, {"op": outputs}).entries

    assert (entry.status, entry.delisted) == (status, delisted)
    assert bool(entry.todo) == (status in ("partial", "blocked"))
    assert (tmp_path / FILE).read_text() == registration(*lines)
    assert ('"op"' in (tmp_path / EXECUTOR).read_text()) == (listed and not delisted)


def test_a_misspelt_entry_is_no_shield(tmp_path):
    write_tree(tmp_path, {FILE: registration(), EXECUTOR: blacklist("opp")})
    (patch,) = plan(
        runner_for(tmp_path, {"op": ["dynamic"]}), [Target("opp", ("op",), (), ("opp",))]
    )
    assert patch.changes == ()
    assert "SetDataType(phi::DataType::UNDEFINED)" in patch.entries[0].todo[-1]


@pytest.mark.parametrize(("operators", "delisted"), [((), True), (("old",), False)])
def test_an_entry_without_kernels_is_delisted_only_if_dead(tmp_path, operators, delisted):
    write_tree(tmp_path, {EXECUTOR: blacklist("old", "other")})
    (patch,) = plan(runner_for(tmp_path, {}), [Target("old", (), operators, ("old",))])
    assert (patch.entries[0].delisted, bool(patch.changes)) == (delisted, delisted)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('{\n  "a",\n  "op",\n  "z"};', '{\n  "a",\n  "z"};'),
        ('{\n  "a",\n  "op"};', '{\n  "a"};'),
        ('{\r\n  "a",\r\n  "op"};\r', '{\r\n  "a"};\r'),
        ('{\n  "a",\n  "op",\n};', '{\n  "a",\n};'),
        ('{\n  "a",  // why\n  "op"};', '{\n  "a"};  // why'),
        ('{\n  "a",\n  // why\n  "op"};', '{\n  "a",\n  // why\n  };'),
        ('{\n  "op",  // why\n  "z"};', '{\n  "z"};'),
        ('{\n  "op"};', "{};"),
        ('{"op", "z"};', '{"z"};'),
        ('{\n  "a", "op",\n  "y", "z"};', '{\n  "a",\n  "y", "z"};'),
        ('{"a", "op", "op_grad", "op"};', '{"a", "op_grad"};'),
        ('{\n  "op",\n  // "op",\n  "z"};', '{\n  // "op",\n  "z"};'),
    ],
)
def test_the_blacklist_is_never_reflowed(tmp_path, before, after):
    frame = 'std::set<std::string> Other = {"op"};\nstd::set<std::string> ' + NAME + " = %s\n"
    patched(tmp_path, {FILE: registration(), EXECUTOR: (frame % before).encode()}, {"op": ["T"]})
    assert (tmp_path / EXECUTOR).read_bytes() == (frame % after).encode()


def shape(patches):
    return [(p.name, [entry.target.name for entry in p.entries], p.delists) for p in patches]


@pytest.fixture
def campaign(tmp_path):
    """`a` and `b` are on adjoining lines, `c` stands apart, and `d` needs no line."""
    a, b, c, d = (registration(name=name) for name in "abcd")
    write_tree(tmp_path, {FILE: f"{a}{b}\n{c}\n{d}", EXECUTOR: blacklist(*"abcde")})
    return {"a": ["bool"], "b": ["int64"], "c": ["bool"], "d": ["T"]}


def test_adjoining_edits_share_a_patch(tmp_path, campaign):
    assert shape(planned(tmp_path, campaign)) == [
        ("a", ["a", "b"], ("a", "b")),
        ("c", ["c"], ("c",)),
        ("d", ["d"], ("d",)),
    ]


@pytest.mark.parametrize(
    ("first", "expected"),
    [(("c", "a"), [["both", "one"]]), (("c", "d"), [["both"], ["one"]])],
    ids=["each needs an edit", "one needs none"],
)
def test_names_with_a_kernel_in_common(tmp_path, campaign, first, expected):
    targets = [Target("both", first), Target("one", first[1:])]
    patches = plan(runner_for(tmp_path, campaign), targets)
    assert [[entry.target.name for entry in each.entries] for each in patches] == expected


def test_a_separate_patch_does_all_the_delisting(tmp_path, campaign):
    patches = planned(tmp_path, campaign, blacklist="separate")
    assert shape(patches) == [
        ("a", ["a", "b"], ()),
        ("c", ["c"], ()),
        ("blacklist", ["d"], tuple("abcd")),
    ]
    assert [[change.file for change in p.changes] for p in patches] == [[FILE], [FILE], [EXECUTOR]]
    assert patches[-1].changes[0].after.decode() == blacklist("e")


def test_one_failure_does_not_stop_the_rest(tmp_path, campaign):
    campaign["c"] = lambda _: 1 / 0
    entries = {e.target.name: e for patch in planned(tmp_path, campaign) for e in patch.entries}
    assert [entry.status for entry in entries.values()] == ["ready", "ready", "blocked", "ready"]
    assert "ZeroDivisionError" in entries["c"].todo[0]


@pytest.mark.parametrize("together", [False, True])
def test_an_edit_that_does_not_read_back_is_dropped(tmp_path, campaign, monkeypatch, together):
    def off_by_one(self, block):
        return block.appended([setter(1, "BOOL")])

    monkeypatch.setattr(editor.Rewriter, "rewrite", off_by_one)
    patches = planned(tmp_path, campaign, ["c", "d"], together=together)
    c, d = (entry for patch in patches for entry in patch.entries)
    assert (c.status, d.status) == ("blocked", "ready")
    assert "would not read back" in c.todo[0]
    assert [change.file for patch in patches for change in patch.changes] == [EXECUTOR]


def test_without_a_blacklist_the_failing_kernels_are_the_targets(tmp_path):
    ignored = registration("// autoreg: ignore(later)", name="c")
    write_tree(tmp_path, {FILE: registration(name="a") + registration(name="b") + ignored})
    runner = runner_for(tmp_path, {"a": ["T"], "b": ["bool"], "c": ["bool"]})
    assert default_targets(runner) == [Target("b", ("b",))]
