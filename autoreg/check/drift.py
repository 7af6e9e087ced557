"""Compares a plugin's block with that of the registration of Paddle's GPU that it copies."""

import re
import textwrap
from collections.abc import Collection
from dataclasses import replace

from autoreg.check import upstream
from autoreg.infer.kernels.analyzer import Analyzer
from autoreg.infer.runtime.build_target import BuildTarget
from autoreg.model.answers import UNKNOWN, Declared
from autoreg.model.drift import Drift
from autoreg.model.dtypes import DType
from autoreg.model.registrations import Registration

_COPIED_BACKENDS = ("GPU", "KPS", "GPUDNN", "ALL_BACKEND")
_QUALIFIER_OR_SPACE = re.compile(r"(?:\b(?:phi|paddle|experimental|common))?::|\s+")


def drift_of(analyzer: Analyzer, registration: Registration, declared: Declared) -> Drift | None:
    """`declared` is what the plugin's block says. None if it is no copy, or is a faithful one."""
    if not (registration.plugin and registration.plugin.on_gpu):
        return None
    originals = _originals(analyzer, registration)
    if not originals or _statements(registration) in map(_statements, originals):
        return None
    original = originals[0]
    dtypes = set(registration.dtypes) & set(original.dtypes)
    theirs = analyzer.read_block(replace(registration, block_text=original.block_text))
    outputs = () if declared.problem or theirs.problem else _differing(declared, theirs, dtypes)
    return Drift(
        original.location, original.backend, _lines(original), _lines(registration), outputs
    )


def _differing(ours: Declared, theirs: Declared, dtypes: Collection[DType]) -> tuple[int, ...]:
    def differ(index: int, dtype: DType) -> bool:
        said = {each.outputs.get(index, {}).get(dtype, dtype) for each in (ours, theirs)}
        return len(said) > 1 and UNKNOWN not in said

    indices = sorted({*ours.outputs, *theirs.outputs})
    return tuple(index for index in indices if any(differ(index, dtype) for dtype in dtypes))


def _originals(analyzer: Analyzer, registration: Registration) -> list[Registration]:
    """Those of Paddle's GPU with the same kernel and function, the likeliest first."""
    build = BuildTarget.of(registration).build_in(registration.location.file)
    found = [
        each
        for each in upstream.in_paddle(analyzer, registration, upstream.ON_GPU)
        if each.backend in _COPIED_BACKENDS
        and upstream.function_name(each) == upstream.function_name(registration)
        and build.allows(each.guards) is not False
    ]
    return sorted(found, key=lambda each: _COPIED_BACKENDS.index(each.backend))


def _statements(registration: Registration) -> list[str]:
    """The block, whatever its spelling of namespaces and the order of its lines."""
    text = _QUALIFIER_OR_SPACE.sub("", registration.block_text)
    return sorted(re.findall(r"[^;{}]+", text)) if text.count("{") < 2 else [text]


def _lines(registration: Registration) -> tuple[str, ...]:
    rows = registration.block_text.strip()[1:-1].splitlines()
    text = textwrap.dedent("\n".join(row.rstrip() for row in rows if row.strip()))
    return tuple(text.splitlines())
