"""The checkout's own pull request template, as sections to fill in.

### PR types
<!-- One of [ New features | Bug fixes | Others ] -->

### Describe
"""

import re
from dataclasses import dataclass

from autoreg.model.errors import UserError
from autoreg.source.tree import Tree
from autoreg.trackers.decoding import tracker_text

_PLACES = [
    folder + name
    for folder in (".github/", "", "docs/")
    for name in ("PULL_REQUEST_TEMPLATE.md", "pull_request_template.md")
]
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
_COMMENT_OR_HEADING = re.compile(
    r"<!--.*?-->|^(#{1,6} [^\n]*?)(?=<!--|$)", re.DOTALL | re.MULTILINE
)
_CHOICES = re.compile(r"one of[\w\s:]*\[([^\]]*)\]", re.IGNORECASE)
_DESCRIPTION = re.compile("descri|summary|what|描述|说明", re.IGNORECASE)


@dataclass(frozen=True)
class Section:
    """`heading` is its Markdown line, and `text` what it holds beside comments."""

    heading: str
    text: str = ""
    choices: tuple[str, ...] = ()
    is_description: bool = False

    @property
    def asks_precision(self) -> bool:
        """Whether it asks if precision changes. Paddle's CI wants one word for an answer."""
        return "精度" in self.heading


def read_form(tree: Tree) -> list[Section]:
    """The sections, of which exactly one is for the description.

    Comments are dropped: Paddle's CI takes any that it doesn't expect for part of an answer.
    """
    place = next(filter(tree.exists, _PLACES), None)
    try:
        text = tracker_text(tree.read(place)).replace("\xa0", " ") if place else ""
    except UserError as error:
        raise UserError(f"{place}: {error}") from None
    headings = [match for match in _COMMENT_OR_HEADING.finditer(text) if match[1]]
    starts = [("", 0), *((match[1].strip(), match.end()) for match in headings)]
    ends = [*(match.start() for match in headings), len(text)]
    sections: list[Section] = []
    for (heading, start), end in zip(starts, ends, strict=True):
        offered = _CHOICES.search(text, start, end)
        choices = tuple(choice.strip() for choice in offered[1].split("|")) if offered else ()
        is_free = not choices and not any(section.is_description for section in sections)
        body = _COMMENT.sub("", text[start:end]).strip()
        if heading or body:
            describes = is_free and bool(_DESCRIPTION.search(heading))
            sections.append(Section(heading, body, choices, describes))
    if not any(section.is_description for section in sections):
        sections.append(Section("### Description", is_description=True))
        sections.sort(key=lambda section: section.asks_precision)
    return sections
