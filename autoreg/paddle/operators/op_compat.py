"""`op_compat.yaml`: the names that operators and their arguments have in old programs.

- op : topk (top_k_v2)
  backward : topk_grad (top_k_v2_grad)
  inputs : {x : X}
"""

import re
from collections.abc import Iterable

from autoreg.paddle.operators.op_yaml import YamlEntry, entries, mapping, yaml_files
from autoreg.source.tree import Tree

_OPERATORS = re.compile(r"^(?:- +op| +backward) *:(.*(?:,\s*\n.*)*)", re.MULTILINE)
_NAME = re.compile(r"(\w+)\s*(?:\(\s*(\w+)\s*\))?")


class Compat:
    def __init__(self, tree: Tree) -> None:
        self.files = [path for path in yaml_files(tree) if path.endswith("/op_compat.yaml")]
        self.modern: dict[str, str] = {}
        self._entries: dict[str, YamlEntry] = {}
        for entry in (entry for path in self.files for entry in entries(tree, path)):
            for line in _OPERATORS.findall(entry.text):
                for name, legacy in _NAME.findall(line.partition("#")[0]):
                    self._entries[name.rstrip("_")] = entry
                    if legacy:
                        self.modern[legacy] = name.rstrip("_")

    def entries_of(self, operators: Iterable[str]) -> list[YamlEntry]:
        return [self._entries[name] for name in operators if name in self._entries]

    def arguments(self, operator: str) -> dict[str, str]:
        """The present name of each renamed argument of an operator, by its legacy name."""
        entry = self._entries.get(operator)
        return {
            str(legacy): name
            for section in ("inputs", "attrs", "outputs")
            for name, legacy in mapping(entry.fields.get(section) if entry else None).items()
        }

    def tensor_attributes(self, operator: str) -> list[str]:
        """The attributes whose value a program may give as a tensor."""
        entry = self._entries.get(operator)
        sections = (mapping(entry.fields.get(each)) for each in ("scalar", "int_array") if entry)
        return [
            name
            for section in sections
            for name, how in section.items()
            if mapping(how).keys() & {"support_tensor", "tensor_name", "tensors_name"}
        ]
