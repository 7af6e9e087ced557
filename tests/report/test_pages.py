"""The HTML reports: what their filters are given to work with."""

import json
from html.parser import HTMLParser

from tests.gate.trees import COUNT, SET_INT64, count_kernel, operator
from tests.helpers import KERNELS, autoreg, kernel_file, write_tree


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.entries, self.menus = set(), [], {}
        self.feed(text)

    def handle_starttag(self, tag, pairs):
        self.tags.add(tag)
        attributes = dict(pairs)
        if "data-facets" in attributes:
            self.entries.append(
                {" ".join(sorted(each.values())) for each in json.loads(attributes["data-facets"])}
            )
        elif tag == "select":
            self.menus[attributes["name"]] = []
        elif tag == "option":
            [*self.menus.values()][-1].append(attributes["value"])


def tree(root):
    files = count_kernel() | count_kernel(backend="GPU", block=SET_INT64) | operator()
    return write_tree(root, files | kernel_file("lost", "Mystery(out);", backend="XPU"))


def test_check_has_every_finding_with_its_code_impact_and_backends(tmp_path):
    run = autoreg("check", "--format", "html", repo=tree(tmp_path))
    page = Page(run.stdout)
    assert run.code == 1 and "Unanalysed: 1 of 3 outputs" in run.stdout
    assert page.entries == [
        {"CPU default infermeta-wrong", "GPU default infermeta-wrong"},
        {"CPU missing static-build"},
        {"XPU latent unknown"},
    ]
    assert page.menus == {
        "code": ["", "infermeta-wrong", "missing", "unknown"],
        "impact": ["default static-build", "", "default", "static-build", "latent"],
        "backend": ["", "CPU", "GPU", "XPU"],
    }


def test_batch_filters_its_entries_by_their_faults(tmp_path):
    autoreg("patch", "count", "--out", tmp_path / "out", repo=tree(tmp_path / "tree"))
    (entry,) = Page((tmp_path / "out/report.html").read_text(encoding="utf-8")).entries
    assert {"CPU missing static-build", "GPU default infermeta-wrong"} < entry


def test_text_from_the_checkout_is_no_markup(tmp_path):
    files = {f"{KERNELS}/cpu/'><marquee>.cc": count_kernel()[COUNT]}
    files |= kernel_file("fine", block="// autoreg: ignore(`</code><marquee>`)")
    page = Page(autoreg("check", "--format", "html", repo=write_tree(tmp_path, files)).stdout)
    assert len(page.entries) == 2 and "marquee" not in page.tags
