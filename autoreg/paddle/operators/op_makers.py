"""The arguments that a hand-registered operator declares.

void Make() override {
  AddInput("X", "...");
  AddOutput("Counts", "...").AsDispensable();
}

A backward operator has no such maker; the forward one's grad maker gives it its inputs.
"""

import re
from collections.abc import Iterator

from autoreg.cxx.lexer import closing
from autoreg.paddle.operators.fluid_ops import FluidOp, FluidOps

_ADDED = re.compile(r'\bAdd(Input|Output|Attr)\s*(?:<[^;()]*>\s*)?\(\s*"([^"]+)"([^;]*);')
_SET_INPUT = re.compile(r'\bSetInput\s*\(\s*([\w:]*GradVarName\s*\(\s*)?"(\w+)"')
_APPLY = re.compile(r"\bApply\s*\([^(){};]*\)[\w\s]*\{")
_NOT_FOR_KERNELS = re.compile(r"\.\s*As(?:Extra|Quant)\b")
_ROLES = {"Input": "input", "Attr": "attribute", "Output": "output"}


def declared_names(operators: FluidOps, op: FluidOp) -> dict[str, tuple[str, ...]]:
    """By role, in the order in which a kernel without a `*_sig.cc` gets them."""
    added = [each for each in _added(operators, op) if not _NOT_FOR_KERNELS.search(each[3])]
    by_role = {role: tuple(a[2] for a in added if a[1] == word) for word, role in _ROLES.items()}
    return by_role if added else {}


def always_given(operators: FluidOps, op: FluidOp, op_type: str) -> set[str]:
    """The inputs and outputs that no program's operator lacks."""
    added = (each for each in _added(operators, op) if each[1] != "Attr")
    names = {each[2] for each in added if "AsDispensable" not in each[3]}
    code = "".join(_sources(operators, op))
    bodies = (code[m.end() : closing(code, m.end() - 1)] for m in _APPLY.finditer(code))
    makers = [body for body in bodies if re.search(rf'SetType\s*\(\s*"{op_type}"', body)]
    return names | (set.intersection(*map(_always_set, makers)) if makers else set())


def quoted_words(operators: FluidOps, op: FluidOp) -> list[str]:
    """What may be names of arguments, where there is no maker to say."""
    return [word for code in _sources(operators, op) for word in re.findall(r'"(\w+)"', code)]


def _always_set(body: str) -> set[str]:
    return {
        each[2] + "@GRAD" * bool(each[1])
        for each in _SET_INPUT.finditer(body)
        if body.count("{", 0, each.start()) == body.count("}", 0, each.start())
        and "if" not in re.findall(r"\w+", re.split("[;}]", body[: each.start()])[-1])
    }


def _added(operators: FluidOps, op: FluidOp) -> list[re.Match[str]]:
    for code in _sources(operators, op):
        for name in op.classes[1:]:
            maker = rf"\b{name}::Make\s*\(\s*\)\s*\{{|\bclass\s+{name}\b[^;{{]*\{{"
            for head in re.finditer(maker, code):
                end = closing(code, head.end() - 1) or head.end()
                if found := list(_ADDED.finditer(code, head.end(), end)):
                    return found
    return []


def _sources(operators: FluidOps, op: FluidOp) -> Iterator[str]:
    return map(
        operators.code, operators.with_headers(op.call.file if op.call else op.location.file)
    )
