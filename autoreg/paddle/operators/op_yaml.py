"""The operator definitions in Paddle's YAML.

Loading every file takes seconds, so the files are split into entries by text, and an entry is
loaded when it is asked for.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from posixpath import basename
from typing import Any

from autoreg.model import dtypes
from autoreg.model.operators import Forward, Mode, Operator
from autoreg.model.places import Evidence, Location
from autoreg.source.tree import Tree

FOLDERS = ("paddle/phi/ops/yaml", "paddle/phi/api/yaml", "paddle/fluid/pir/dialect/operator/ir")

_HEAD = re.compile(r"^- +(?:op|backward_op|api|backward_api) *: *['\"]?(\w+)", re.MULTILINE)
_FUNCTIONS = re.compile(r"func *:((?:::|[^:])*)")
_FORWARD = re.compile(r"^ +forward *: *(\w+)", re.MULTILINE)
_BRACKETED = re.compile(r"\"[^\"]*\"|\{[^{}]*\}|\([^()]*\)|<[^<>]*>")
_NO_DEFINITIONS = ("op_compat.yaml", "op_version.yaml", "_extra.yaml", "_exclude.yaml")
_FAMILIES = ("sparse_", "strings_")


@dataclass(frozen=True)
class YamlEntry:
    """The text of one `- op : name` item."""

    name: str
    text: str
    location: Location

    @property
    def fields(self) -> Mapping[str, Any]:
        """The item as a mapping; an empty one if it has a `problem`."""
        return mapping(self._loaded)

    @property
    def problem(self) -> Evidence | None:
        return self._loaded if isinstance(self._loaded, Evidence) else None

    @cached_property
    def _loaded(self) -> object:
        import yaml

        try:
            return yaml.load(self.text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))[0]
        except yaml.MarkedYAMLError as error:
            mark, reason = error.context_mark or error.problem_mark, error.problem
        except (yaml.YAMLError, RecursionError) as error:
            mark, reason = None, str(error).partition("\n")[0]
        place = Location(self.location.file, self.location.line + (mark.line if mark else 0))
        return Evidence(place, f"the entry of `{self.name}` isn't valid YAML: {reason}")


def entries(tree: Tree, path: str) -> Iterator[YamlEntry]:
    text = tree.read(path).decode("utf-8-sig", "replace")
    if "\n" not in text:
        text = text.replace("\r", "\n")
    heads = list(_HEAD.finditer(text))
    line = 1 + text.count("\n", 0, heads[0].start()) if heads else 1
    for head, end in zip(heads, [*(head.start() for head in heads[1:]), len(text)], strict=False):
        item = text[head.start() : end]
        yield YamlEntry(head[1], item, Location(path, line))
        line += item.count("\n")


def mapping(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, dict) else {}


def yaml_files(tree: Tree) -> list[str]:
    return [path for folder in FOLDERS for path in tree.files(folder) if path.endswith(".yaml")]


class Definitions:
    """Every YAML definition, by operator and by the functions that it names.

    Sparse and string operators get the prefix that they have in a program (`sparse_abs`), and an
    in-place operator loses its final underscore.
    """

    def __init__(self, tree: Tree) -> None:
        self.files = [path for path in yaml_files(tree) if not path.endswith(_NO_DEFINITIONS)]
        self._by_name: dict[str, list[YamlEntry]] = defaultdict(list)
        self._by_word: dict[str, list[YamlEntry]] = defaultdict(list)
        self._by_forward: dict[str, list[YamlEntry]] = defaultdict(list)
        self._parsed: dict[Location, Operator] = {}
        tree.prefetch(self.files)
        for path in sorted(self.files, key=_mode):
            family = _family(path)
            for entry in entries(tree, path):
                self._by_name[family + entry.name.rstrip("_")].append(entry)
                if forward := _FORWARD.search(entry.text):
                    self._by_forward[family + forward[1].rstrip("_")].append(entry)
                for word in set(_words(" ".join(_FUNCTIONS.findall(entry.text)))):
                    self._by_word[word].append(entry)

    def names(self) -> list[str]:
        return list(self._by_name)

    def named(self, name: str) -> list[Operator]:
        return [self._operator(entry) for entry in self._by_name.get(name, ())]

    def backward_of(self, name: str) -> list[Operator]:
        return [self._operator(entry) for entry in self._by_forward.get(name, ())]

    def mentioning(self, function: str) -> list[Operator]:
        """The definitions that may have `function` as a kernel or as their InferMeta."""
        return [self._operator(entry) for entry in self._by_word.get(function, ())]

    def entries_of(self, kernel: str, operators: Iterable[str]) -> list[YamlEntry]:
        """Those that may name a kernel, and those of some operators."""
        named = (entry for name in operators for entry in self._by_name.get(name, ()))
        return [*self._by_word.get(kernel, ()), *named]

    def _operator(self, entry: YamlEntry) -> Operator:
        if entry.location not in self._parsed:
            self._parsed[entry.location] = _parse(entry)
        return self._parsed[entry.location]


def _family(path: str) -> str:
    return next((family for family in _FAMILIES if basename(path).startswith(family)), "")


def _mode(path: str) -> Mode:
    if basename(path).startswith(("legacy_", "dygraph_", "strings_")):
        return Mode.DYGRAPH
    if "/inconsistent/" in path or "/pir/" in path:
        return Mode.PIR
    return Mode.STATIC if basename(path).startswith("static_") else Mode.BOTH


def _parse(entry: YamlEntry) -> Operator:
    fields, path = entry.fields, entry.location.file
    kernel, meta = mapping(fields.get("kernel")), mapping(fields.get("infer_meta"))
    arguments = _arguments(str(fields.get("args", "")))
    names = tuple(arguments)
    invoked = _words(fields.get("invoke"))
    shared = re.findall(r"(\w+)\s*->\s*(\w+)", str(fields.get("inplace", "")))
    return Operator(
        name=_family(path) + entry.name.rstrip("_"),
        location=entry.location,
        mode=_mode(path),
        kernels=_words(re.sub(r"\{[^}]*\}", " ", str(kernel.get("func", "")))),
        inputs=tuple(name for name in names if arguments[name]),
        attributes=tuple(name for name in names if not arguments[name]),
        outputs=_outputs(str(fields.get("output", ""))),
        kernel_parameters=_parameters(kernel, names),
        data_type=tuple(word for word in _words(kernel.get("data_type")) if word in arguments),
        inplace={output: source for source, output in shared},
        infer_meta=str(meta["func"]) if meta.get("func") else None,
        infer_meta_parameters=_parameters(meta, names),
        invokes=_family(path) + invoked[0].rstrip("_") if invoked else None,
        forward=_forward(str(fields.get("forward", "")), _family(path)),
        optional=_words(fields.get("optional")),
        fixed_dtype=dtypes.from_enum(str(kernel.get("data_type")).partition("DataType::")[2]),
    )


def _forward(text: str, family: str) -> Forward | None:
    """From `abs (Tensor x) -> Tensor(out)`."""
    call, _, outputs = text.partition("->")
    name, bracket, arguments = call.partition("(")
    if not bracket:
        return None
    listed = tuple(_arguments(bracket + arguments))
    return Forward(family + name.strip().rstrip("_"), listed, _outputs(outputs))


def _words(value: object) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", str(value or "")))


def _parameters(section: Mapping[str, Any], arguments: tuple[str, ...]) -> tuple[str, ...]:
    listed = section.get("param")
    if isinstance(listed, list):
        return tuple(map(str, listed))
    return _words(listed) or arguments


def _arguments(text: str) -> dict[str, bool]:
    """Whether each argument of `(Tensor x, Scalar(int) k = 1, int[] axis = {0, 1})` is a tensor."""
    text, count = text.strip().removeprefix("(").removesuffix(")"), 1
    while count:
        text, count = _BRACKETED.subn(" ", text)
    declarations = (_words(part.partition("=")[0]) for part in text.split(","))
    return {words[-1]: words[0] == "Tensor" for words in declarations if len(words) > 1}


def _outputs(text: str) -> tuple[str, ...]:
    """The names in `Tensor(out), Tensor[](rest){x.size()}`. An unnamed output is `out`."""
    found = re.findall(r"(?:^|,)\s*Tensor(?:\[\])?\s*(?:\(\s*(\w+))?", re.sub(r"\{.*?\}", "", text))
    return tuple(name or "out" for name in found)
