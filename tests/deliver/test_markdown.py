"""Whatever a path, a name or a source line holds, Markdown shows it as text."""

import re
from html import unescape

import pytest
from markdown_it import MarkdownIt

from autoreg.deliver import markdown

RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
TEXTS = [
    "top_k",
    "<script>alert(1)</script>",
    "[link](https://example.com) ![i](x)",
    "a | b || c",
    "*a* _b_ __c__ ~~d~~",
    "`a` ``b`` \\",
    "&amp; &#35; @someone #12 $x$",
    "Alloc<T>(out);",
]


def shown_in_a_cell(source):
    html = RENDERER.render(f"| a | b |\n|-|-|\n| {source} | end |\n")
    cell, end = re.findall(r"<td>(.*)</td>", html)
    assert end == "end"
    bare = re.sub("</?code>", "", cell)
    assert "<" not in bare
    return unescape(bare).replace("\u200b", "")


@pytest.mark.parametrize("escape", [markdown.text, markdown.code])
@pytest.mark.parametrize("text", TEXTS)
def test_text_stays_text(escape, text):
    assert shown_in_a_cell(escape(text)) == text


@pytest.mark.parametrize("text", TEXTS)
def test_prose_keeps_only_its_code_spans(text):
    shown = shown_in_a_cell(markdown.prose(f"the name `{text}` or {text}"))
    assert re.sub("[` ]", "", shown) == re.sub("[` ]", "", f"the name {text} or {text}")


def test_names_stay_readable():
    assert markdown.prose("`top_k` is top_k_v2") == "`top_k` is top_k_v2"


def test_nobody_is_notified():
    assert not re.search(r"@s|(?<!&)#1", markdown.text("@someone #12"))


def test_a_line_break_is_spelled_out():
    assert "\n" not in markdown.text("a\n# b") + markdown.code("a\n# b")


def test_a_block_outlasts_its_fences():
    assert RENDERER.render(markdown.block("```\n<b>")).count("<pre>") == 1
