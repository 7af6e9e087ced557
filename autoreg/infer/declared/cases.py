"""A search for arguments under which two symbolic dtypes part ways.

A kernel and its InferMeta rarely spell a rule alike (`flag ? a : b`, `if (!flag) ...`, one arm per
proto code), so they are compared case by case. A *variable* is an attribute, an input's dtype or
presence, or a measure such as `x.numel()`. Each takes the few values that either side tells apart.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field

from autoreg.infer.domain import logic, terms
from autoreg.infer.domain.terms import KERNEL, UNDEFINED, Term, Value
from autoreg.infer.domain.values import Held

ArgumentCase = dict[Term, Value]
ANOTHER = "<another>"  # stands for every string that a variable isn't compared with

TOO_MANY = "there are too many cases to compare"

ARGUMENTS = ("attr", "given", "input")  # the variables that a run can be given
_VARIABLES = frozenset([*ARGUMENTS, "."])
_OPERATORS = frozenset(["!", "&&", "==", "<", "?", "proto", "from_proto"])
_USUAL_DTYPES = ("int64", "int32", "float32")
_MOST_CASES = 5_000


class TooManyCasesError(Exception):
    pass


@dataclass(slots=True)
class Ends:
    """What an output may hold in one case: each dtype with its write, and whether it may lack one.

    Of the variables that are still open, `deciding` ones choose between dtypes, and `others` only
    say whether there is one.
    """

    dtypes: dict[Value, Held] = field(default_factory=dict)
    unset: bool = False
    deciding: list[Term] = field(default_factory=list)
    others: list[Term] = field(default_factory=list)


class Cases:
    """The cases that `contents` tell apart.

    `unknowns` are values that can't be evaluated, and are to be variables all the same. `of_input`
    picks the dtypes to try for an input, given the case so far and the usual dtypes.
    """

    def __init__(
        self,
        contents: Iterable[Value] = (),
        dtype_attributes: Collection[Value] = (),
        unknowns: Collection[Term] = (),
        of_input: Callable[[Term, ArgumentCase, Collection[Value]], Iterable[Value]] | None = None,
    ) -> None:
        self._dtype_attributes = dtype_attributes
        self._unknowns = unknowns
        self._of_input = of_input
        self._compared: dict[Term, dict[Value, None]] = defaultdict(dict)
        self._codes: set[Term] = set()
        self._dtypes = dict.fromkeys(map(terms.dtype, _USUAL_DTYPES))
        self._visited = 0
        for term in (term for content in contents for term in subterms(content)):
            self._note(term)

    def search(
        self, case: ArgumentCase, open_in: Callable[[ArgumentCase], list[Term] | None]
    ) -> Iterator[ArgumentCase]:
        """The complete cases below `case`. `open_in` gives the variables left, or None to prune."""
        self._visited += 1
        if self._visited > _MOST_CASES:
            raise TooManyCasesError
        variables = open_in(case)
        if variables == []:
            yield case
        for variable in (variables or ())[:1]:
            for value in self.domain(variable, case):
                yield from self.search({**case, variable: value}, open_in)

    def ends(self, content: Value, case: ArgumentCase, held: Held | None = None) -> Ends:
        if isinstance(content, Held):
            return self.ends(content.dtype, case, content) if content.written else Ends(unset=True)
        if isinstance(content, Term) and content.op == "?":
            return self._choice(content, case, held)
        dtype = self._value(content, case)
        if held is None or dtype == UNDEFINED or _is_absent(content, case):
            return Ends(unset=True)
        if terms.is_op(dtype, "initial"):
            return Ends(unset=True)
        return Ends({dtype: held}, deciding=list(self._open(dtype, case)))

    def truth(self, condition: Value, case: ArgumentCase) -> bool | None:
        if not isinstance(condition, Term):
            return bool(condition)
        op, args = condition.op, condition.args
        if op == "in":
            kernel = case[KERNEL]
            return type(kernel) is Term and kernel.args[0] in args[0]
        if op == "!":
            inner = self.truth(args[0], case)
            return None if inner is None else not inner
        if op == "&&":
            if (first := self.truth(args[0], case)) is False:
                return False
            second = self.truth(args[1], case)
            return first if second else second
        if op in ("==", "<"):
            left, right = (self._value(each, case) for each in args)
            if op == "<":
                return left < right if isinstance(left, int) and isinstance(right, int) else None
            return left == right if terms.is_constant(left) and terms.is_constant(right) else None
        value = self._value(condition, case)
        return bool(value) if isinstance(value, int) else None

    def _choice(self, choice: Term, case: ArgumentCase, held: Held | None) -> Ends:
        condition, *arms = choice.args
        verdict, own = self._judged(condition, case)
        if verdict is not None:
            return self.ends(arms[not verdict], case, held)
        then, otherwise = (self.ends(arm, case, held) for arm in arms)
        decides = then.dtypes and otherwise.dtypes and then.dtypes.keys() != otherwise.dtypes.keys()
        return Ends(
            {**otherwise.dtypes, **then.dtypes},
            then.unset or otherwise.unset,
            [*(own if decides else ()), *then.deciding, *otherwise.deciding],
            [*own, *then.others, *otherwise.others],
        )

    def _judged(self, condition: Term, case: ArgumentCase) -> tuple[bool | None, list[Term]]:
        """A condition's truth and, where that is open, the variables that it waits for."""
        if condition.op == "!":
            verdict, waiting = self._judged(condition.args[0], case)
            return None if verdict is None else not verdict, waiting
        if condition.op != "&&":
            verdict = self.truth(condition, case)
            return verdict, list(self._open(condition, case)) if verdict is None else []
        first, waiting = self._judged(condition.args[0], case)
        second, more = (False, []) if first is False else self._judged(condition.args[1], case)
        return (False, []) if second is False else (first if second else None, waiting + more)

    def _value(self, value: Value, case: ArgumentCase) -> Value:
        if not isinstance(value, Term):
            return value
        if value.op in ("proto", "from_proto"):
            inner = self._value(value.args[0], case)
            if value.op == "from_proto" and isinstance(inner, int):
                return logic.from_proto(inner)
            if isinstance(inner, Term) and inner.op == "dtype":
                return logic.PROTO_CODES.get(inner.args[0], -1)
        elif value.op in _VARIABLES or value.op in ("kernel", "opaque"):
            return case.get(value, value)
        return value

    def _open(self, value: Value, case: ArgumentCase) -> Iterator[Term]:
        if not isinstance(value, Term):
            return
        if (value.op in _VARIABLES or value in self._unknowns) and value not in case:
            yield value
        elif value.op in _OPERATORS:
            for operand in value.args:
                yield from self._open(operand, case)

    def _note(self, term: Term) -> None:
        if term.op == "from_proto":
            self._codes.add(term.args[0])
        elif term.op == "dtype" and term != UNDEFINED:
            self._dtypes[term] = None
        elif term.op in ("==", "<"):
            for variable, constant in (term.args, term.args[::-1]):
                if isinstance(variable, Term) and terms.is_constant(constant):
                    self._compared[variable][constant] = None

    def dtypes_for(self, variable: Term) -> Iterable[Value]:
        """Every dtype that either side may tell apart in an input, possible or not."""
        return self._dtypes if variable.op == "input" else ()

    def domain(self, variable: Term, case: ArgumentCase) -> Iterable[Value]:
        """The values worth trying, the most telling first."""
        compared = list(self._compared[variable])
        if variable.op == "input" and self._of_input:
            return self._of_input(variable, case, dict.fromkeys([*compared, *self._dtypes]))
        if variable in self._dtype_attributes:
            return dict.fromkeys([*compared, *self._dtypes, case[KERNEL]])
        numbers = [n + step for step in (0, -1, 1) for n in compared if isinstance(n, int)]
        if variable in self._codes:
            codes = [logic.PROTO_CODES.get(dtype.args[0]) for dtype in self._dtypes]
            numbers += [code for code in codes if code is not None]
        if numbers:
            return dict.fromkeys(n for n in numbers if n >= 0 or variable.op == "attr")
        return [*compared, ANOTHER] if compared else [True, False]


def subterms(value: Value) -> Iterator[Term]:
    """Every term in an output's content."""
    seen, pending = set(), [value]
    while pending:
        each = pending.pop()
        if isinstance(each, Held):
            pending.append(each.dtype)
        elif isinstance(each, Term) and id(each) not in seen:
            seen.add(id(each))
            pending += reversed(each.args) if each.op in _OPERATORS else ()
            yield each


def inside_loops(content: Value) -> Value:
    """A loop over a vector of outputs that isn't entered leaves no output without its dtype."""
    if not isinstance(content, Term):
        return content
    condition, then, otherwise = content.args
    if condition.op == "opaque" and not terms.names_in(condition.deps):
        return inside_loops(then)
    return terms.compound("?", condition, inside_loops(then), inside_loops(otherwise))


def _is_absent(dtype: Value, case: ArgumentCase) -> bool:
    """Whether this is the dtype of an optional input that isn't there."""
    if not isinstance(dtype, Term) or dtype.op != "input":
        return False
    return case.get(terms.argument("given", dtype.args[0])) is False
