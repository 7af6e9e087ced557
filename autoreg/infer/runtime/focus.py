"""How closely one run looks."""

from functools import cache
from typing import NamedTuple

from autoreg.cxx import syntax
from autoreg.cxx.outline import Declaration
from autoreg.infer.domain import terms
from autoreg.infer.domain.terms import Deps


class Mark(NamedTuple):
    """In `deps`: something of this kind was skipped. In `wanted`: it is to be followed."""

    kind: str
    name: str = ""


THOROUGH = Mark("detail")  # local tensors, objects, throws and enforces
EXHAUSTIVE = Mark("every call")
MARKS = (Mark, syntax.Call, syntax.Variable, Declaration)  # the last two: a tensor, a constructor


@cache
def variable_mark(name: str) -> Deps:
    """Stands for the statements that may change a variable of this name."""
    return frozenset([Mark("variable", name)])


class Focus:
    """`wanted` holds the calls to enter, and the inputs to follow, though no output is at stake.

    A run enters only the calls that can reach an output. Whatever else it skips is named in the
    `deps` of the values that it affects, so that another run can want it if an answer rests on it.
    """

    __slots__ = (
        "eager",
        "every_statement",
        "exhaustive",
        "followed",
        "thorough",
        "unrolls",
        "wanted",
    )

    def __init__(
        self,
        wanted: Deps = terms.NO_DEPS,
        thorough: bool = False,
        eager: bool = False,
        unrolls: bool = False,
        every_statement: bool = False,
    ) -> None:
        self.wanted = wanted
        self.thorough = thorough or bool(wanted)
        self.exhaustive = EXHAUSTIVE in wanted
        self.every_statement = every_statement or eager
        self.eager = eager  # whether the code that the run starts in has all its calls entered
        self.unrolls = unrolls  # whether counted loops run turn by turn
        self.followed = [terms.argument("input", name) for name in terms.inputs_in(wanted)]

    def unfollowed(self, deps: Deps) -> Deps:
        """The marks among `deps` that another run could follow."""
        return frozenset(each for each in deps - self.wanted if isinstance(each, MARKS))
