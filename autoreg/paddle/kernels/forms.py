"""The macros that register a kernel, and what their arguments mean."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from autoreg.model.registrations import Form

ALL_DTYPE = "ALL_DTYPE"

_PHI_FORMS = {
    "PD_REGISTER_KERNEL": Form.TEMPLATE,
    "PD_REGISTER_BUILTIN_KERNEL": Form.TEMPLATE,
    "PD_REGISTER_PLUGIN_KERNEL": Form.TEMPLATE,
    "PD_CUSTOM_KERNEL_REGISTER": Form.TEMPLATE,
    "PD_REGISTER_GENERAL_KERNEL": Form.INSTANTIATED,
    "PD_REGISTER_KERNEL_FOR_ALL_DTYPE": Form.INSTANTIATED,
    "PD_CUSTOM_KERNEL_REGISTER_FOR_ALL_DTYPE": Form.ANY_BACKEND,
    "PD_REGISTER_KERNEL_FOR_ALL_BACKEND_DTYPE": Form.ANY_BACKEND,
    "PD_REGISTER_KERNEL_FOR_ALL_BACKEND_DTYPE_EXCEPT_CUSTOM": Form.ANY_BACKEND,
    "PD_REGISTER_STRUCT_KERNEL": Form.STRUCT,
    "PD_BUILD_PHI_KERNEL": Form.C_API,
    "PD_BUILD_NEW_PHI_KERNEL": Form.C_API,
}
_FLUID = re.compile(r"REGISTER_OP_(?:(\w+?)_)?KERNEL(?:_FUNCTOR|_EX|_WITH_CUSTOM_TYPE)?")
_SPACE_AT_PUNCTUATION = re.compile(r" (?:(?=[:<>])|(?<=[:<>] ))")
_FLUID_BACKENDS = {
    "CUDA": "GPU",
    "CUDNN": "GPUDNN",
    "CUSTOM_DEVICE": "Custom",
    "KP": "KPS",
    "MKLDNN": "OneDNN",
}

PHI_MACROS = frozenset(_PHI_FORMS)
PLUGIN_MACROS = ("PD_REGISTER_PLUGIN_KERNEL", "PD_CUSTOM_KERNEL_REGISTER", "PD_BUILD_PHI_KERNEL")
CUSTOM_MACROS = ("PD_CUSTOM_KERNEL_REGISTER", "PD_CUSTOM_KERNEL_REGISTER_FOR_ALL_DTYPE")
MACRO_PATTERN = "|".join([*PHI_MACROS, r"REGISTER_OP_\w*KERNEL\w*"])


@dataclass(frozen=True, slots=True)
class MacroArguments:
    """The arguments of a registration macro. `types` are as spelled."""

    kernel: str
    backend: str = "?"
    layout: str = "?"
    function: str = ""
    types: tuple[str, ...] = ()


def form_of(macro: str) -> Form | None:
    return _PHI_FORMS.get(macro) or (Form.FLUID if _FLUID.fullmatch(macro) else None)


def head_of(macro: str, arguments: Sequence[str]) -> MacroArguments:
    """Read `(topk, CPU, ALL_LAYOUT, phi::TopkKernel, float)`. Absent parts keep their defaults."""
    words = _rejoined([_tidy(argument) for argument in arguments]) or [""]
    form = form_of(macro)
    if fluid := _FLUID.fullmatch(macro):
        library = fluid[1] or "".join(words[1:2])
        classes = [word for word in words[1:] if "<" in word] or words[-1:]
        return MacroArguments(
            words[0], _FLUID_BACKENDS.get(library, library), "ALL_LAYOUT", classes[0]
        )
    if form is Form.ANY_BACKEND and macro not in CUSTOM_MACROS:
        words.insert(1, "ALL_BACKEND")
    if macro == "PD_BUILD_NEW_PHI_KERNEL":
        del words[4:5]  # its InferMeta
    if len(words) < 4:
        return MacroArguments(words[0], words[1]) if words[1:] else MacroArguments(words[0])
    kernel, backend, layout, function, *types = words
    if not types and form in (Form.INSTANTIATED, Form.ANY_BACKEND):
        types = [ALL_DTYPE]
    return MacroArguments(kernel, backend, layout, function, tuple(types))


def _tidy(argument: str) -> str:
    return _SPACE_AT_PUNCTUATION.sub("", " ".join(argument.split()))


def _rejoined(words: list[str]) -> list[str]:
    """Undo the split at the comma of `Kernel<Context, float>`, and drop empty arguments."""
    joined: list[str] = []
    for word in filter(None, words):
        if joined and joined[-1].count("<") > joined[-1].count(">"):
            joined[-1] += ", " + word
        else:
            joined.append(word)
    return joined
