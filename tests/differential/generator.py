"""Random kernels, put together from the pieces of C++ in constructs/.

    === value swap               the kind of thing that it gives, and its name
    ^ struct $Box { @K item; };  a line above the kernel
    @K $a = @value;              a statement
    => $a                        the expression or type that it gives; a `step` gives none

`$name` is a fresh identifier. `@kind` is a hole for a construct or a leaf of that kind, whose
statements go first; holes with the same digit, as in `@type1`, are one. A `value` construct serves
every kind of CARRIED: in it, `@value` is that kind and `@K` its C++ type.
"""

import itertools
import random
import re
from dataclasses import dataclass, replace
from pathlib import Path

CARRIED = {"dtype": "DataType", "flag": "bool", "count": "int", "tensor": "DenseTensor*"}
KERNEL_TYPES = ("float", "double", "int", "int64_t", "int8_t", "uint8_t", "int16_t")
_BASIC = (*KERNEL_TYPES, "bool")
_MEMBERS = tuple(f"DataType::{each}" for each in ("BOOL", "INT32", "INT64", "UINT8", "FLOAT64"))
LEAVES = {
    "step": tuple(
        f"dev_ctx.template Alloc<{each}>({to});" for each in _BASIC for to in ("out", "out", "aux")
    ),
    "dtype": (*_MEMBERS, "x.dtype()"),
    "flag": ("true", "false", "true", "false", "flag"),
    "count": ("0", "1", "2", "3", "n"),
    "tensor": ("out", "aux"),
    "type": (*_BASIC, "T", "T", "T", "T"),
    "number": ("1", "2L", "1u", "0.5", "1.f", "n", "true", "x.numel()", "T(1)", "T{}", "T(2)"),
    "trait": ("true", "false", "(sizeof(T) == 4)", "std::is_integral<T>::value"),
    # These may also stand above the kernel.
    "basic": _BASIC,
    "member": _MEMBERS,
    "bit": ("true", "false"),
}
_HOLE = re.compile(rf"@(value|{'|'.join(LEAVES)})(\d?)\b")


@dataclass(frozen=True)
class Construct:
    kind: str
    name: str
    text: str

    def holes(self, kind):
        """The kind of each distinct hole, by the first offset at which it stands."""
        first = {}
        for match in _HOLE.finditer(self.text):
            first.setdefault(match[0] if match[2] else match.start(), match)
        return {each.start(): kind if each[1] == "value" else each[1] for each in first.values()}


def _read_constructs():
    for path in sorted(Path(__file__).with_name("constructs").glob("*.txt")):
        for block in path.read_text(encoding="utf-8").split("=== ")[1:]:
            head, _, text = block.partition("\n")
            yield Construct(*head.split(), text.strip())


CONSTRUCTS = {construct.name: construct for construct in _read_constructs()}


@dataclass(frozen=True)
class Piece:
    """A construct with its holes filled, or the text of a leaf."""

    kind: str
    form: Construct | str
    parts: tuple["Piece", ...] = ()

    def names(self):
        own = [self.form.name] if isinstance(self.form, Construct) else []
        return own + [name for part in self.parts for name in part.names()]

    def simpler(self):
        """This piece with one construct fewer, or more than one."""
        if isinstance(self.form, Construct):
            leaves = LEAVES[self.kind]
            yield from (Piece(self.kind, leaf) for leaf in (leaves[0], leaves[-1]))
            yield from (part for part in self.parts if part.kind == self.kind)
        for at, part in enumerate(self.parts):
            for other in part.simpler():
                yield replace(self, parts=(*self.parts[:at], other, *self.parts[at + 1 :]))


@dataclass(frozen=True)
class Kernel:
    step: Piece
    types: tuple[str, ...]

    def simpler(self):
        return [replace(self, step=step) for step in self.step.simpler()]

    def source(self, function="ProbeKernel"):
        above = []
        statements, _ = _written(self.step, above, itertools.count())
        body = ["dev_ctx.template Alloc<T>(out);", "dev_ctx.template Alloc<T>(aux);", *statements]
        head = f"void {function}(const Context& dev_ctx, const DenseTensor& x, bool flag, int n,"
        return "\n".join(
            [
                *above,
                "template <typename T, typename Context>",
                f"{head} DenseTensor* out, DenseTensor* aux) {{",
                *body,
                "}",
            ]
        )


def _written(piece, above, serials):
    """The statements of a piece, and what it gives. Its declarations are added to `above`."""
    if isinstance(piece.form, str):
        return ([piece.form], "") if piece.kind == "step" else ([], piece.form)
    serial, statements, filled = next(serials), [], {}
    parts = dict(zip(piece.form.holes(piece.kind), piece.parts, strict=True))

    def fill(match):
        if match.start() in parts:
            part = parts[match.start()]
            first, given = _written(part, above, serials)
            statements.extend(() if part.kind == "step" else first)
            filled[match[0]] = "\n".join(["{", *first, "}"]) if part.kind == "step" else given
        return filled[match[0]]

    text = _HOLE.sub(fill, piece.form.text).replace("@K", CARRIED.get(piece.kind, ""))
    given = ""
    for line in re.sub(r"\$(\w+)", rf"\g<1>{serial}", text).split("\n"):
        if line.startswith("^ "):
            above.append(line[2:])
        elif line.startswith("=> "):
            given = line[3:]
        else:
            statements.append(line)
    return statements, given


class Generator:
    def __init__(self, seed, constructs=None):
        self._random = random.Random(seed)
        self._constructs = list(CONSTRUCTS.values() if constructs is None else constructs)

    def kernel(self, size=4):
        """A kernel of up to `size` constructs."""
        return self._kernel(self._piece("step", self._random.randint(2, size)))

    def showing(self, construct):
        """A kernel that hangs on one construct, with leaves in its holes."""
        kind = self._random.choice(list(CARRIED)) if construct.kind == "value" else construct.kind
        piece = self._filled(construct, kind, 0)
        while piece.kind != "step":
            user = CONSTRUCTS[f"use-{piece.kind}"]
            outer = self._filled(user, user.kind, 0)
            parts = tuple(piece if part.kind == piece.kind else part for part in outer.parts)
            piece = replace(outer, parts=parts)
        return self._kernel(piece)

    def _kernel(self, step):
        floating, integral = KERNEL_TYPES[:2], KERNEL_TYPES[2:]
        return Kernel(step, (self._random.choice(floating), self._random.choice(integral)))

    def _piece(self, kind, size):
        if not size:
            return Piece(kind, self._random.choice(LEAVES[kind]))
        fitting = self._fitting(kind)
        if kind == "step" and size > 1 and self._random.random() < 0.6:
            fitting = [each for each in fitting if each.name.startswith("use-")] or fitting
        return self._filled(self._random.choice(fitting), kind, size - 1)

    def _fitting(self, kind):
        kinds = (kind, "value") if kind in CARRIED else (kind,)
        return [each for each in self._constructs if each.kind in kinds]

    def _filled(self, construct, kind, size):
        holes = list(construct.holes(kind).values())
        open_ = [at for at, hole in enumerate(holes) if self._fitting(hole)]
        shares = self._random.choices(open_, k=size) if open_ else []
        parts = tuple(self._piece(hole, shares.count(at)) for at, hole in enumerate(holes))
        return Piece(kind, construct, parts)
