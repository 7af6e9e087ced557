"""Reads the statements of a shape function, and of those that it calls, into its effects."""

from collections import ChainMap
from collections.abc import Callable, Sequence
from functools import partial

from autoreg.cxx import syntax
from autoreg.cxx.limits import LimitError
from autoreg.cxx.outline import Declaration
from autoreg.cxx.program import DamagedError
from autoreg.infer.dimensions import formulas, vocabulary
from autoreg.infer.dimensions.callees import Callees
from autoreg.infer.dimensions.expressions import Expressions, Names, is_unsigned
from autoreg.infer.dimensions.flow import UNSET, Effects, Flow, Slot, unknown
from autoreg.infer.dimensions.formulas import Formula, Symbolic, make, parts, truth
from autoreg.model.places import Evidence

_MOST_STATEMENTS = 20_000
_DEEPEST_CALL = 12
_LISTS = ("vector", "DDim", "small_vector")


class UnreadableError(Exception):
    def __init__(self, evidence: Evidence) -> None:
        super().__init__(str(evidence))
        self.evidence = evidence


def effects_of(
    callees: Callees,
    function: Declaration,
    arguments: Sequence[Symbolic],
    this_class: str = "",
) -> Effects:
    """`this_class` is that of the object whose method runs. Raises UnreadableError."""
    reader = _Statements(Flow(function.place), callees, this_class)
    try:
        reader.run(function, [reader.flow.variable(each) for each in arguments])
    except DamagedError as error:
        raise UnreadableError(error.evidence) from None
    except (LimitError, RecursionError):
        note = "this code is too long or too deeply nested to follow its dimensions"
        raise UnreadableError(Evidence(reader.flow.place, note)) from None
    outputs = {slot: v for slot, v in reader.flow.store.items() if isinstance(slot, Formula)}
    return Effects(function.place, tuple(reader.flow.failures), outputs)


class _Statements(Expressions):
    def __init__(self, flow: Flow, callees: Callees, this_class: str) -> None:
        super().__init__(flow, this_class)
        self._callees = callees
        self._stack: list[Declaration] = []
        self._statements = self._depth = self._loops = 0

    def run(self, function: Declaration, slots: list[int]) -> Symbolic:
        program, build = self._callees.program, self._callees.build
        self._stack.append(function)
        caller, self.flow.place = self.flow.place, function.place
        parameters, body = program.head(function, build).parameters, program.body(function, build)
        result = self._activate(parameters, body, slots, ChainMap())
        self._stack.pop()
        self.flow.place = caller
        return result

    def enter(self, node: syntax.Call, values: list[Symbolic]) -> Symbolic | None:
        if self._depth == _DEEPEST_CALL:
            return None
        named = map(self.slot, node.arguments)
        slots = [
            slot if slot is not None and self.flow.store.get(slot) == v else self.flow.variable(v)
            for slot, v in zip(named, values, strict=True)
        ]
        if closure := self.closures.get(self.value(node.callee)):
            return self._activate(closure[0].parameters, closure[0].body, slots, closure[1])
        if not isinstance(node.callee, syntax.Name):
            return None
        words = [part.word for part in node.callee.parts]
        matters = any(map(concerns_tensors, values))
        found = self._callees.find(words, len(values), self._stack[0].file, matters)
        found = found or self._callees.find(words, len(values), self._stack[-1].file, False)
        return self.run(found, slots) if found and found not in self._stack else None

    def _activate(
        self,
        parameters: Sequence[syntax.Parameter],
        body: syntax.Statement,
        slots: list[int],
        outer: Names,
    ) -> Symbolic:
        flow, before = self.flow, self.names
        self.names, self._depth = outer.new_child(), self._depth + 1
        for at, each in enumerate(parameters):
            if at < len(slots):
                copy = flow.variable(flow.store[slots[at]])
                self.names[each.name] = slots[at] if each.is_writable else copy
            elif isinstance(each.default, syntax.Expression):
                self.names[each.name] = flow.variable(self.value(each.default))
            else:
                is_config = each.type is not None and each.type.word == "MetaConfig"
                self.names[each.name] = flow.variable(formulas.CONTEXT if is_config else unknown())
        result = flow.catching("return", partial(self._execute, body))
        self.names, self._depth = before, self._depth - 1
        return result

    def _execute(self, statement: syntax.Statement | None) -> Symbolic:
        if statement is None or self.flow.path == 0:
            return 0
        self._statements += 1
        if self._statements > _MOST_STATEMENTS:
            raise LimitError
        form = statement.form
        if isinstance(form, syntax.Evaluate):
            self.value(form.value)
        elif isinstance(form, syntax.Declare):
            for variable in form.variables:
                self._declare(variable)
        elif isinstance(form, syntax.Return):
            self.flow.move_to(form.place)
            self.flow.leave("return", self.value(form.value) if form.value else 0)
        elif isinstance(form, syntax.Jump) and form.keyword != "goto":
            self.flow.leave(form.keyword)
        elif isinstance(form, syntax.BuildIf):
            test = make("flag", form.guard.condition)
            self._choose(test if form.guard.holds else formulas.negated(test), form)
        elif isinstance(form, (syntax.Compound, syntax.If, syntax.Loop, syntax.Switch)):
            before, self.names = self.names, self.names.new_child()
            self._compound(form)
            self.names = before
        elif not isinstance(form, (syntax.Alias, syntax.Import, syntax.NamespaceAlias)):
            self.unread(list(self.names.values()))
        return 0

    def _compound(self, form: syntax.Compound | syntax.If | syntax.Loop | syntax.Switch) -> None:
        if isinstance(form, syntax.Compound):
            self._all(form.statements)
            return
        self._execute(form.setup)
        if isinstance(form, syntax.Switch):
            subject = self.value(form.subject.value)
            self.flow.catching("break", partial(self._switch, form.cases, subject, 0))
        elif isinstance(form, syntax.If):
            self._choose(self.test(form.test), form)
        else:
            self._loop(form)

    def _all(self, statements: Sequence[syntax.Statement]) -> Symbolic:
        for each in statements:
            self._execute(each)
        return 0

    def _choose(self, test: Symbolic, form: syntax.If | syntax.BuildIf) -> None:
        arms = (partial(self._execute, arm) for arm in (form.then, form.otherwise))
        self.flow.branch(test, *arms)

    def _switch(self, cases: Sequence[syntax.SwitchCase], subject: Symbolic, at: int) -> Symbolic:
        def run_from(start: int) -> Callable[[], Symbolic]:
            return partial(self._all, [s for case in cases[start:] for s in case.statements])

        if at == len(cases):
            return run_from(next((n for n, case in enumerate(cases) if not case.label), at))()
        label = cases[at].label
        test = make("==", subject, self.value(label.value)) if label else 0
        return self.flow.branch(test, run_from(at), partial(self._switch, cases, subject, at + 1))

    def _declare(self, variable: syntax.Variable) -> None:
        kind, flow = variable.type, self.flow
        flow.move_to(variable.place)
        shared = self.slot(variable.value) if variable.value and kind.reference else None
        if variable.value is not None:
            value = self.converted(kind, self.value(variable.value))
        elif variable.arguments:
            values = [self.value(each) for each in variable.arguments]
            found = vocabulary.function(flow, kind.word, values)
            value = self.unread([], make("call", kind.word, *values)) if found is None else found
        elif kind.word in _LISTS:
            value = formulas.RANKLESS if kind.word == "DDim" else make("list")
        else:
            value = 0 if kind.word.endswith("_ptr") else make("call", kind.word)
        self.names[variable.name] = flow.variable(value) if shared is None else shared
        for at, name in enumerate(variable.bindings):
            self.names[name] = flow.variable(make("call", "get", value, at))
        if is_unsigned(kind):
            self.unsigned.add(self.names[variable.name])

    def _loop(self, form: syntax.Loop) -> None:
        if form.runs_first and form.test and form.test.text in ("0", "false"):
            self.flow.catching("break", partial(self._execute, form.body))
            return
        entered: Symbolic = self.test(form.test) if form.test and not form.runs_first else 1
        sequence = self.value(form.element.value) if form.element and form.element.value else None
        if sequence is not None:
            entered = 1 if parts(sequence, "tensor") else truth(make("size", sequence))
        self._loops += 1
        self.flow.branch(entered, partial(self._turns, form, sequence, entered), lambda: 0)
        self._loops -= 1

    def _turns(self, form: syntax.Loop, sequence: Symbolic | None, entered: Symbolic) -> Symbolic:
        """One typical turn. A rehearsal shows which variables it changes, and a second one how."""
        flow, first = self.flow, dict(self.flow.store)
        turn = make("call", "turn", self._loops)
        varying: dict[Slot, Symbolic] = {
            slot: make("call", "during", turn, first[slot])
            for slot in self.names.values()
            if slot in first and not _is_handle(first[slot]) and first[slot] not in self.closures
        }
        for _ in range(2):
            with flow.rehearsal():
                flow.store.update(varying)
                self._turn(form, sequence, turn)
                ends = {s: end for s in varying if (end := flow.store.get(s, 0)) != varying[s]}
            varying = {slot: varying[slot] for slot in ends}
        flow.store.update({s: make("call", "during", varying[s], end) for s, end in ends.items()})
        start = dict(flow.store)
        self._turn(form, sequence, turn)
        for slot, end in flow.store.items():
            if end != start.get(slot, UNSET) and isinstance(slot, int):
                flow.store[slot] = make("call", "after", entered, end)
        return 0

    def _turn(self, form: syntax.Loop, sequence: Symbolic | None, turn: Symbolic) -> None:
        if form.element and sequence is not None:
            self.names[form.element.name] = self.flow.variable(make("item", sequence, turn))

        def body() -> None:
            self.flow.catching("continue", partial(self._execute, form.body))
            self._execute(form.update)

        self.flow.catching("break", body)


def _is_handle(value: Symbolic) -> bool:
    return isinstance(value, Formula) and value.op in ("tensor", "context", "address")


def concerns_tensors(value: Symbolic) -> bool:
    """Whether code that is given this value can reach a tensor or its dimensions."""
    if not isinstance(value, Formula) or value.op in ("has", "dtype", "kind"):
        return False
    if value.shapes or _is_handle(value):
        return True
    return value.op in ("?", "list", "call") and any(map(_is_handle, value.args))
