"""One list of operators, saved the ways people save it."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autoreg.model.errors import UserError
from autoreg.trackers import read_tracker

SAMPLES = Path(__file__).parent / "saved"
OPEN = ["top_k", "unique", "arg_sort", "logical_and", "logical_or", "histogram"]
KNOWN = {*OPEN, "accuracy", "nms", "abs", "topk", "sum", "max", "size", "qr", "lu"}


def read(text, column=None):
    data = text if isinstance(text, bytes) else text.encode()
    return read_tracker(data, KNOWN.__contains__, column)


def summary(text, column=None):
    """The names in order, with `+` after those that are done."""
    return " ".join(item.name + "+" * item.done for item in read(text, column).items)


def sample_text(name):
    text = (SAMPLES / name).read_text(encoding="gbk" if "gbk" in name else "utf-8")
    return json.loads(text)["body"].replace("\r", "") if name.endswith(".json") else text


def assert_is_the_list(name, data):
    items = read(data).items
    assert [item.name for item in items if not item.done] == OPEN
    done = [] if name == "names.txt" else ["accuracy", "nms"]
    assert [item.name for item in items if item.done] == done


RESAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16-le": lambda text: text.encode("utf-16-le"),
    "utf-16-be": lambda text: text.encode("utf-16-be"),
    "gb18030": lambda text: text.encode("gb18030"),
    "json": lambda text: json.dumps({"body": text}).encode("utf-16"),
    "upper case": str.upper,
    "semicolons": lambda text: text.replace(",", ";").replace("\t", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "tabs as spaces": lambda text: text.replace("\t", "    "),
    "title rows": lambda text: "Kernel tracker, March 2023\n导出时间：2023-03-09\n\n" + text,
    "blank rows": lambda text: text.replace("\n", "\n\n"),
    "trailing spaces": lambda text: text.replace("\n", " \xa0\n"),
    "footer": lambda text: text + "\nThanks to all, see the guide for more.\n",
}
NAMES = sorted(path.name for path in SAMPLES.iterdir())


@pytest.mark.parametrize("name", NAMES)
def test_samples(name):
    data = (SAMPLES / name).read_bytes()
    assert_is_the_list(name, data)
    assert read(data).notes == []


@pytest.mark.parametrize("form", RESAVED)
@pytest.mark.parametrize("name", NAMES)
def test_resaved_samples(name, form):
    assert_is_the_list(name, RESAVED[form](sample_text(name)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Remaining kernels\nabs算子\nqr已完成", "abs qr+"),
        ("\x1b[32mabs\x1b[0m\nqr\0\nlu\nnms", "abs qr lu nms"),
        ('```json\n{"body": "abs"}\n```', "abs"),
        ("abs, qr, frob", "abs qr frob"),
        ("abs qr top_k\nlu", "abs qr top_k lu"),
        ("abs, qr\nlu\nnms\nsum", "abs qr lu nms sum"),
        ('{"abs",\n "qr"}'.strip("{}"), "abs qr"),
        ('["abs", "qr"]', "abs qr"),
        ("Operator\nabs  # ask qr\nfrob\n", "abs frob"),
        ("1. abs\n2. `qr` kernel\n* **lu** (done)", "abs qr lu+"),
        ("```\nabs\nqr\n```", "abs qr"),
        ("ＡＢＳ\n\u200bqr", "abs qr"),
        ("sum up what is left to do\nabs", "abs"),
        ("- [ ] ~~abs~~, qr\n- [x] lu / nms\n- sum", "abs+ qr lu+ nms+ sum"),
        ("- [ ] ~~abs、qr~~\n- [ ] lu: not done\n- [ ] nms - merged", "abs+ qr+ lu nms+"),
        ("- [ ] CPU kernels to fix\n  - [X] abs @a #12\n  - [ ] frob", "abs+ frob"),
        ("- [x] Read the guide\n\n|op|\n|-|\n|abs|\nThen send a PR.", "abs"),
        ("|op|\n|-|\n|abs|\n\n|x|y|\n|-|-|\n|a|b|\n\n|n|kernel|\n|-|-|\n|1|qr|", "abs qr"),
        ("|op|who|\n|-|-|\n|abs|~~@gone~~|\n|qr<br>lu|max|", "abs qr lu"),
        ("|op|CPU|GPU|\n|-|-|-|\n|abs|✅|❌|\n|qr|✅|✅|", "abs qr+"),
        ("|op|claimed|status|\n|-|-|-|\n|abs|✅|open|\n|qr|✅|Merged #1|", "abs qr+"),
        ("|op|state|\n|-|-|\n|abs|![](https://x.io/%E5%AE%8C%E6%88%90-red)|", "abs+"),
        ("|op|state|\n|-|-|\n|abs|![](https://x.io/状态-未完成-red)|", "abs"),
        ("<table><tr><td>op<td>n<tr><td><del>abs</del><td>1<tr><td>qr<td>2</table>", "abs+ qr"),
        ("<!--\n- [ ] lu\n-->\n- [ ] abs", "abs"),
        ("op,status\nabs,未完成\nqr,not done\nlu,done but for XPU\nnms,DONE", "abs qr lu nms+"),
        ("op,done?\nabs,TRUE\nqr,FALSE", "abs+ qr"),
        ("Sum kernels,\nn,op\n1,abs", "abs"),
        ("name,size\nfrob,big\nabs,small", "frob abs"),
        ("n,op,note\n1,abs,like qr\n2,lu,sum", "abs lu"),
        ("1,frob,alice\n2,abs,bob\n3,qr,已完成", "frob abs qr+"),
        ('op,note\nabs,"two\nlines"\n"qr, lu",x', "abs qr lu"),
        ('op\tnote\nabs\t"open quote\nqr\tx', "abs qr"),
        ("sep=;\nop;n\n;\nabs;1\nop;n\nqr;2", "abs qr"),
        ("op,kernel\nabs,abs\nqr,qr", "abs qr"),
        ("n,op\n1,frob\n2,某个算子\n", "frob 某个算子"),
        ("abs ✅\nABS\nqr", "abs qr"),
        ("<div><![ x></div>\n\n- [ ] abs", "abs"),
    ],
)
def test_forms(text, expected):
    assert summary(text) == expected


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("|n|op|\n|-|-|\n|1|abs|\n\n|2||", "line 5: no operator was read from '2'"),
        ("n,op\n1,abs\n2,???", "line 3: no operator was read from '2 | ???'"),
        ("abs\nall the others", "line 2: no operator was read from 'all the others'"),
        ("- [ ] abs\n\nqr", "line 3: 'qr' is outside the list, and was not read"),
        ("frob,alice\nabs,bob", "line 1: 'frob | alice' was taken for the header"),
        ("abs\nabs", "line 2: 'abs' is listed more than once"),
        ("abs frob", "line 1: 'frob' was not taken for a name"),
    ],
)
def test_no_row_is_dropped_in_silence(text, note):
    assert read(text).notes == [note]


@pytest.mark.parametrize("text", ["|Old|New|\n|-|-|\n|top_k|topk|\n", "Old,New\ntop_k,topk\n"])
def test_ambiguous_column(text):
    with pytest.raises(UserError, match=r"ambiguous.*1 \('Old'\) and 2 \('New'\).*--column"):
        read(text)
    assert (summary(text, "new"), summary(text, "1")) == ("topk", "top_k")
    with pytest.raises(UserError, match=r"no column '3': the columns are 1 \('Old'\), 2"):
        read(text, "3")


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "names no operator"),
        (b"# only a comment\n", "names no operator"),
        (b"\xff\xff\xff", "not text"),
        (b"PK\x03\x04", "save the sheet as CSV"),
        (b'{"body": ', "not valid JSON"),
        (b'{"title": "x"}', "--json body"),
        (b"abs\n" * 300_000, "larger than"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input(data, message):
    with pytest.raises(UserError, match=message):
        read(data)


PIECES = [
    *'|-,;\t\n\r "`~*#[]()<>{}\\:1x✅、，\0',
    "\n|-|-|\n",
    "- [ ] ",
    "- [x] ",
    "~~",
    "op",
    "状态",
]
PIECES += [
    "abs",
    "top_k",
    "done",
    "<table>",
    "<tr>",
    "<td>",
    "</table>",
    "<ul>",
    "<img ",
    "<![",
    "&#",
]


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from([None, "op", "2"]))
def test_any_text_gives_names_or_a_message(text, column):
    try:
        assert all(item.name.strip() for item in read(text, column).items)
    except UserError as error:
        assert "\n" not in str(error)
