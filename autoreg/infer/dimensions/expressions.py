"""Reads the expressions of a shape function into formulas."""

from abc import ABC, abstractmethod
from collections import ChainMap
from collections.abc import Sequence
from math import isnan

from autoreg.cxx import syntax
from autoreg.cxx.statements import read_spelled
from autoreg.infer.dimensions import formulas, vocabulary
from autoreg.infer.dimensions.flow import Flow, Mishap, unknown
from autoreg.infer.dimensions.formulas import Formula, Symbolic, make, negated, parts, truth

Names = ChainMap[str, int]  # the slot of each variable in sight

_UNSIGNED = ("size_t", "unsigned", "uint32_t", "uint64_t")


class Expressions(ABC):
    def __init__(self, flow: Flow, this_class: str) -> None:
        self.flow = flow
        self._this_class = this_class
        self.names: Names = ChainMap()
        self.unsigned: set[int] = set()
        self.closures: dict[Symbolic, tuple[syntax.Lambda, Names]] = {}

    @abstractmethod
    def enter(self, node: syntax.Call, values: list[Symbolic]) -> Symbolic | None:
        """The result of a call of a function or a lambda, or None if it has no source."""

    def value(self, node: syntax.Expression) -> Symbolic:
        if isinstance(node, syntax.Name):
            return self._name(node)
        if isinstance(node, syntax.Literal):
            return _literal(node.value)
        if isinstance(node, syntax.Call):
            return self._call(node)
        if isinstance(node, syntax.Binary):
            return self._binary(node)
        if isinstance(node, syntax.Unary):
            return self._unary(node)
        if isinstance(node, syntax.Assign):
            self.flow.move_to(node.place)
            before = self.value(node.target) if node.postfix else None
            after = self._assign(node.target, self.value(node.value))
            return after if before is None else before
        if isinstance(node, syntax.Conditional):
            test = self.test(node.test)
            return self.flow.branch(
                test, lambda: self.value(node.then), lambda: self.value(node.otherwise)
            )
        if isinstance(node, syntax.Index):
            return vocabulary.item(self.flow, self.value(node.owner), self.value(node.index))
        if isinstance(node, syntax.Cast):
            return self.converted(node.type, self.value(node.operand))
        if isinstance(node, syntax.Braces):
            return make("list", *map(self.value, node.items))
        if isinstance(node, syntax.Member):
            owner, word = self.value(node.owner), node.part.word
            return make("flag", word) if owner is formulas.CONTEXT else make("call", word, owner)
        if isinstance(node, syntax.Spelled):
            return self.value(read_spelled(node.text, self.flow.place))
        if isinstance(node, syntax.Lambda):
            self.closures[closure := unknown()] = node, self.names
            return closure
        words = node.words if isinstance(node, syntax.Unparsed) else frozenset(self.names)
        if words == {"typeid", "this"}:  # compares as the name of a class does
            return make("call", self._this_class)
        return self.unread([self.names[word] for word in sorted(words) if word in self.names])

    def test(self, test: syntax.Test) -> Symbolic:
        self.flow.move_to(test.place)
        return truth(self.value(test.value))

    def converted(self, kind: syntax.TypeName, value: Symbolic) -> Symbolic:
        if is_unsigned(kind):
            vocabulary.as_size(self.flow, value)
        return value

    def slot(self, node: syntax.Expression) -> int | None:
        """The variable that `x`, `*pointer` or `pointer->` stands for."""
        if isinstance(node, syntax.Unary) and node.operator == "*":
            node = node.operand
        is_plain = isinstance(node, syntax.Name) and len(node.parts) == 1
        own = self.names.get(node.word) if is_plain and isinstance(node, syntax.Name) else None
        target = None if own is None else _pointee(self.flow.store.get(own, 0))
        return own if target is None else target

    def unread(self, slots: Sequence[int], call: Symbolic | None = None) -> Symbolic:
        """Code that can't be read may fail on what it is given, and change the `slots`."""
        store = self.flow.store
        result = call or unknown(*(store[each] for each in slots if each in store))
        self.flow.fail(Mishap.UNREAD, truth(make("call", "fails", result)), result)
        for each in slots:
            if not parts(store.get(each, 0), "tensor") and store.get(each) is not formulas.CONTEXT:
                store[each] = make("call", "after", result, store.get(each, 0))
        return result

    def _name(self, node: syntax.Name) -> Symbolic:
        if len(node.parts) == 1 and node.word in self.names:
            return self.flow.store.get(self.names[node.word], 0)
        if node.word in vocabulary.CONSTANTS:
            return vocabulary.CONSTANTS[node.word]
        return node.word if node.word.isupper() and node.parts[1:] else make("call", node.word)

    def _loaded(self, value: Symbolic) -> Symbolic:
        target = _pointee(value)
        return value if target is None else self.flow.store.get(target, 0)

    def _assign(self, target: syntax.Expression, value: Symbolic) -> Symbolic:
        if isinstance(target, syntax.Index):
            owner, index = self.value(target.owner), self.value(target.index)
            vocabulary.item(self.flow, owner, index)
            self._assign(target.owner, make("with", owner, index, value))
        elif isinstance(target, syntax.Member):
            owner = self.value(target.owner)
            self._assign(target.owner, make("call", target.part.word, owner, value))
        elif (slot := self.slot(target)) is not None:
            self.flow.store[slot] = value
        else:
            self.unread([], unknown(self.value(target), value))
        return value

    def _unary(self, node: syntax.Unary) -> Symbolic:
        if node.operator == "throw":
            self.flow.fail(Mishap.CHECK, 1)
            return 0
        value = self.value(node.operand)
        if node.operator == "&" and not parts(value, "tensor"):
            slot = self.slot(node.operand)
            return make("call", "&", value) if slot is None else make("address", slot)
        if node.operator in ("&", "*", "+", "new"):
            return self._loaded(value)
        if node.operator == "!":
            return negated(truth(value))
        return make("-", 0, value) if node.operator == "-" else make("call", node.operator, value)

    def _binary(self, node: syntax.Binary) -> Symbolic:
        symbol, left = node.operator, self.value(node.left)
        if symbol in ("&&", "||"):
            arms = [lambda: truth(self.value(node.right)), lambda: int(symbol == "||")]
            return truth(self.flow.branch(truth(left), *arms[:: 1 if symbol == "&&" else -1]))
        right = self.value(node.right)
        if symbol in ("/", "%"):
            self.flow.fail(Mishap.DIVISION, make("==", right, 0))
        elif symbol in ("<", "<=") and self.slot(node.left) in self.unsigned:
            vocabulary.as_size(self.flow, right)
        return right if symbol == "," else formulas.binary(symbol, left, right)

    def _call(self, node: syntax.Call) -> Symbolic:
        callee = node.callee
        if isinstance(callee, syntax.Member):
            return self._method(node, callee)
        word = callee.word if isinstance(callee, syntax.Name) else ""
        tested = vocabulary.tested_arguments(word)
        self.flow.move_to(node.place)
        values = [self.value(each) for each in node.arguments[:tested]]
        self.flow.move_to(node.place)
        if tested is not None:
            vocabulary.enforce(self.flow, word, values)
            return 0
        if word.endswith("LOG"):
            return 0
        found = vocabulary.function(self.flow, word, values)
        if found is not None and isinstance(callee, syntax.Name):
            kind = _first_type(callee.parts[-1]) if word == "static_cast" else None
            return self.converted(kind, found) if kind else found
        found = self.enter(node, values)
        return self._without_source(word, values) if found is None else found

    def _without_source(self, word: str, values: list[Symbolic]) -> Symbolic:
        slots = [slot for each in values if (slot := _pointee(each)) is not None]
        return self.unread(slots, make("call", word, *map(self._loaded, values)))

    def _method(self, node: syntax.Call, callee: syntax.Member) -> Symbolic:
        flow, word = self.flow, callee.part.word
        owner = self._loaded(self.value(callee.owner))
        values = [self.value(each) for each in node.arguments]
        kind, slot = _first_type(callee.part), self.slot(callee.owner)

        def call(each: Symbolic) -> Symbolic:
            flow.move_to(node.place)
            if each == 0 and word != "get":
                flow.fail(Mishap.ABSENT_OUTPUT, 1)
                return 0
            found = vocabulary.method(flow, each, word, values, kind.word if kind else "")
            if found is not None:
                return found
            after = vocabulary.changed(flow, each, word, values)
            if after is not None and slot is not None:
                flow.store[slot] = after
                return 0
            return self.unread([] if slot is None else [slot], make("call", word, each, *values))

        return flow.each(owner, call) if _holds_tensors(owner) else call(owner)


def is_unsigned(kind: syntax.TypeName) -> bool:
    return not kind.pointers and kind.word.startswith(_UNSIGNED)


def _holds_tensors(value: Symbolic) -> bool:
    choice = parts(value, "?")
    return any(map(_holds_tensors, choice[1:])) if choice else bool(parts(value, "tensor"))


def _first_type(part: syntax.Part) -> syntax.TypeName | None:
    first = part.arguments[0] if part.arguments else None
    return first if isinstance(first, syntax.TypeName) else None


def _pointee(value: Symbolic) -> int | None:
    slot = value.args[0] if isinstance(value, Formula) and value.op == "address" else None
    return slot if isinstance(slot, int) else None


def _literal(value: int | float | str | None) -> Symbolic:
    if isinstance(value, float):
        return unknown() if isnan(value) else make("call", str(value))
    return value if isinstance(value, str) else int(value or 0)
