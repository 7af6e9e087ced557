"""Whether a statement bears on a variable that it mentions, as far as its text shows."""

import re
from functools import lru_cache

from autoreg.cxx.syntax import Statement
from autoreg.infer.domain import terms
from autoreg.infer.domain.scopes import METHOD, Binding
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import (
    Argument,
    Cell,
    Functions,
    Held,
    Instance,
    Pack,
    Pointer,
    Tensor,
    Vector,
)
from autoreg.infer.runtime import reachability
from autoreg.infer.runtime.machine import Machine

# Uses of a tensor that can't change its dtype: `x.dims()`, `outs[i]->data<T>()`, `if (out)`.
_HARMLESS_AFTER = re.compile(
    r"""\)? (?:\[\w*\])? (?:->|\.) (?:template\ )?
        (?: (?:dims|numel|size|place|layout|set_layout|dtype|lod|set_lod|strides|initialized)\(
          | data< )
    | \ [!=]=\ nullptr""",
    re.VERBOSE,
)
_TESTED = ("if (", "if (!")
_VIEWED = tuple(f"{view}({gap}" for view in ("From", "Flatten") for gap in ("", " ", "*", " *"))
_RESIZE = re.compile(r"Resize\((?=(?:[^();]++|\([^();]*+\))*+\);)")
_TYPED_READS = frozenset(["data", "From", "Flatten", "dtype"])


def is_code(bound: Binding) -> bool:
    """Whether a name that is no variable may act on variables that a statement doesn't name."""
    if type(bound) is Pack:
        return any(isinstance(each, Argument) for each in bound.items)
    return bound is METHOD or type(bound) is Functions


def bears_on(m: Machine, statement: Statement, word: str, cell: Cell, value: Value) -> bool:
    """Whether a statement may change what is known of a variable, or learn from it."""
    if m.tracer and m.tracer.follows(value):
        return True
    if type(value) is Term and value.op != "?":
        return (cell.settable and value.op in ("dtype", "attr")) or word in statement.assigned
    target = value.target if type(value) is Pointer else value
    if type(target) is Tensor:
        return _bears_on_tensor(m, statement, word, target, target is not value)
    if type(target) is Instance:
        if target.type.is_context:
            return False
    elif target is None or is_scalar(value) or isinstance(target, (int, str)):
        return word in statement.assigned or (cell.settable and word in statement.passed)
    if type(value) is Vector and _is_fixed(cell, value):
        return any(_is_in_doubt(m, each) for each in reachability.tensors(m, [value]))
    return is_used(statement, word) or (
        not _TYPED_READS.isdisjoint(statement.words)
        and any(_is_in_doubt(m, each) for each in reachability.tensors(m, [value]))
    )


def _is_fixed(cell: Cell, vector: Vector) -> bool:
    """A `const std::vector<const DenseTensor*>&` of inputs, or a const vector of numbers."""
    items = (each.target if type(each) is Pointer else each for each in vector.items)
    return bool(cell.declared and cell.declared[0].const) and all(
        each.readonly and each.role != "output" if type(each) is Tensor else is_scalar(each)
        for each in items
    )


def _bears_on_tensor(
    m: Machine, statement: Statement, word: str, tensor: Tensor, by_pointer: bool
) -> bool:
    may_change = (
        not tensor.readonly
        or (tensor.role == "output" and "const_cast" in statement.words)
        or (by_pointer and word in statement.assigned)
    )
    if may_change and is_used(statement, word):
        return True
    if _TYPED_READS.isdisjoint(statement.words):
        return not may_change and _is_in_doubt(m, tensor) and is_used(statement, word)
    return _is_in_doubt(m, tensor)


def is_scalar(value: Value) -> bool:
    if type(value) is Term:
        return value.op != "?" or (is_scalar(value.args[1]) and is_scalar(value.args[2]))
    return isinstance(value, (int, str))


@lru_cache(maxsize=1 << 16)
def is_used(statement: Statement, word: str) -> bool:
    """Whether a variable stands anywhere but in a harmless use."""
    text = statement.text
    text = f" {_RESIZE.sub('dims(', text) if 'Resize' in statement.words else text} "
    end = 0
    while (start := text.find(word, end)) >= 0:
        end = start + len(word)
        before, after = text[start - 1], text[end]
        if not (
            (word + after).isidentifier()
            or before.isalnum()
            or before == "_"
            or _HARMLESS_AFTER.match(text, end)
            or (after == ")" and text.endswith(_TESTED, 0, start))
            or (after in ",)" and text.endswith(_VIEWED, 0, start))
            or (after in "(<" and text.endswith((".", "->"), 0, start))  # a method of that name
        ):
            return True
    return False


def _is_in_doubt(m: Machine, tensor: Tensor) -> bool:
    """Whether a typed read of this tensor would tell something."""
    if m.focus.followed and reachability.is_followed(m, tensor):
        return True
    if tensor.role not in ("output", "local"):
        return False
    content = m.read(tensor.cell)
    if type(content) is Held:
        return not _is_settled(content)
    return tensor.role == "output" and not all(map(_is_settled, terms.leaves(content)))


def _is_settled(content: Value) -> bool:
    assert isinstance(content, Held) and isinstance(content.dtype, Term)
    return content.written and content.dtype.op not in ("lost", "initial")
