"""The small syntax tree that the interpreter runs. Nodes compare by identity."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar, dataclass_transform

from autoreg.cxx.buffer import Buffer
from autoreg.cxx.mentions import Mentions
from autoreg.model.places import Guard, Location

_Node = TypeVar("_Node")


@dataclass_transform(eq_default=False, field_specifiers=(field,))
def node(cls: type[_Node]) -> type[_Node]:
    return dataclass(slots=True, eq=False, repr=False, match_args=False)(cls)


class Expression:
    __slots__ = ()


class Part(NamedTuple):
    """One component of a qualified name, with its template arguments if it has any."""

    word: str
    arguments: tuple[TypeName | Expression, ...] | None = None


@node
class Name(Expression):
    """`x`, `funcs::Full<T>`, `Trait<T>::Type`. `word` is that of the last part."""

    parts: tuple[Part, ...]
    word: str
    rooted: bool = False


@node
class TypeName:
    """`const Base<X>*&`. A `base` that isn't a Name is the operand of `decltype`."""

    base: Expression
    pointers: int = 0
    reference: bool = False
    const: bool = False
    pack: bool = False
    text: str = ""
    rvalue: bool = False  # whether the reference is `&&`
    word: str = field(init=False)

    def __post_init__(self) -> None:
        self.word = self.base.word if isinstance(self.base, Name) else "auto"


@node
class Parameter:
    """Of a function, or of a template, where the type of a type parameter is None."""

    name: str
    type: TypeName | None
    default: TypeName | Expression | None = None
    pack: bool = False
    spelling: str = ""
    offset: int = 0

    @property
    def is_writable(self) -> bool:
        """Whether it is a reference through which the argument can be changed."""
        return bool(self.type and self.type.reference and not self.type.const)


@node
class Spelled(Expression):
    """An expression that is parsed on first use."""

    text: str


@node
class Literal(Expression):
    value: int | float | str | None


@node
class Member(Expression):
    owner: Expression
    part: Part
    arrow: bool
    qualifier: Name | None = None  # the `Base` of `a.Base::f`
    indirect: bool = False  # `a.*p`, where `part` names a pointer to a member


@node
class Call(Expression):
    callee: Expression
    arguments: tuple[Expression, ...]
    place: Location
    braced: bool = False


@node
class Index(Expression):
    owner: Expression
    index: Expression


@node
class Unary(Expression):
    """Also `new`, `delete`, `throw` and the `...` of a pack expansion, which has the `words`."""

    operator: str
    operand: Expression
    words: frozenset[str] = frozenset()


@node
class Fold(Expression):
    """`(start + ... + pattern)`, or if not `from_left`, `(pattern + ... + start)`."""

    operator: str
    pattern: Expression
    words: frozenset[str]
    start: Expression | None
    from_left: bool


@node
class Designated(Expression):
    """The `.field = value` in an aggregate's braces."""

    field: str
    value: Expression


@node
class Binary(Expression):
    operator: str
    left: Expression
    right: Expression
    may_act: bool = False  # whether the right side of `&&` or `||` calls or assigns


@node
class Assign(Expression):
    """Also `a += b` and `++a`. These have their `operator`, and their value is written out."""

    target: Expression
    value: Expression
    place: Location
    operator: str = ""
    postfix: bool = False


@node
class Test:
    """A condition, and how the source spells it."""

    value: Expression
    text: str
    place: Location


@node
class Conditional(Expression):
    test: Test
    then: Expression
    otherwise: Expression


@node
class Cast(Expression):
    type: TypeName
    operand: Expression


@node
class Braces(Expression):
    items: tuple[Expression, ...]


@node
class Lambda(Expression):
    parameters: tuple[Parameter, ...]
    captures: tuple[Variable, ...]  # only those of the form `name = value`
    body: Statement
    copied: frozenset[str] = frozenset()  # the names that it may capture by value
    template: tuple[Parameter, ...] = ()
    result: TypeName | None = None
    mutable: bool = False


@node
class Unparsed(Expression):
    """Code that isn't understood. Anything may happen to the variables among `words`."""

    words: frozenset[str]
    place: Location


class StatementForm:
    """What kind of statement a Statement is."""

    __slots__ = ()


class Statement(Mentions):
    """Most statements can be skipped by their words alone, so the form is built on first use."""

    __slots__ = ("_build", "_form", "declares", "label")

    def __init__(self, text: str, declares: bool, build: Callable[[], StatementForm]) -> None:
        super().__init__(text)
        self.declares = declares  # it may add names to the enclosing scope
        self.label = ""  # by which a `goto` reaches it
        self._build = build
        self._form: StatementForm | None = None

    @property
    def form(self) -> StatementForm:
        if self._form is None:
            self._form = self._build()
        return self._form


@node
class Compound(StatementForm):
    statements: tuple[Statement, ...]


@node
class Variable:
    """`arguments` are those of `X x(a, b)` or `X x{a, b}`, and `value` that of `X x = v`."""

    name: str
    type: TypeName
    place: Location
    value: Expression | None = None
    arguments: tuple[Expression, ...] | None = None
    bindings: tuple[str, ...] = ()  # the names in `auto [a, b]`


@node
class Declare(StatementForm):
    variables: tuple[Variable, ...]
    local_type: LocalType | None = None  # as in `struct X {...} x;`


@node
class Alias(StatementForm):
    name: str
    type: TypeName


@node
class Import(StatementForm):
    """`using a::b;`, or `using namespace a;`."""

    name: Name
    whole_namespace: bool


@node
class NamespaceAlias(StatementForm):
    name: str
    target: Name


@node
class LocalType(StatementForm):
    """The text of a struct, class or enum that is defined in a function."""

    buffer: Buffer


@node
class Evaluate(StatementForm):
    value: Expression


@node
class If(StatementForm):
    setup: Statement | None
    test: Test
    then: Statement
    otherwise: Statement | None


@node
class BuildIf(StatementForm):
    """An arm of an `#if` group that holds whole statements. It opens no scope."""

    guard: Guard
    place: Location
    then: Statement
    otherwise: Statement | None


@node
class Loop(StatementForm):
    """`element` is the variable of a range loop; its `value` is the range."""

    setup: Statement | None
    element: Variable | None
    test: Test | None
    body: Statement
    update: Statement | None
    runs_first: bool
    place: Location


@node
class SwitchCase:
    """`label` is None for `default`."""

    label: Test | None
    statements: tuple[Statement, ...]


@node
class Switch(StatementForm):
    subject: Test
    cases: tuple[SwitchCase, ...]
    setup: Statement | None = None


@node
class Handler:
    """`caught` is None for `catch (...)`."""

    caught: Parameter | None
    body: Statement
    place: Location


@node
class Try(StatementForm):
    body: Statement
    handlers: tuple[Handler, ...]


@node
class Return(StatementForm):
    value: Expression | None
    place: Location


@node
class Jump(StatementForm):
    keyword: str  # break, continue or goto
    place: Location
    label: str = ""
