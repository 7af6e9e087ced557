"""Choices: the `?` terms that stand for one of two values, kept as small as they can be."""

from dataclasses import replace

from autoreg.infer.domain import terms
from autoreg.infer.domain.terms import Term, Value
from autoreg.infer.domain.values import Held, Pointer, Type, element
from autoreg.model.dtypes import ALL_DTYPES, DType

_LARGEST_CHOICE = 300
_MOST_POINTERS = 8


def merge(condition: Term, then: Value, otherwise: Value) -> Value:
    """The value that is `then` if the condition holds, and else `otherwise`."""
    if then is otherwise and type(then) is not Term:
        return then
    then, otherwise = _pruned(then, condition, True), _pruned(otherwise, condition, False)
    if then is otherwise:
        return then
    if _is_blank(then) or _is_blank(otherwise):
        return otherwise if _is_blank(then) else then
    if type(then) is Held and type(otherwise) is Held:
        if _same(then, otherwise):
            return _more_telling(then, otherwise)
        if terms.is_op(then.dtype, "lost") and terms.is_op(otherwise.dtype, "lost"):
            assert isinstance(then.dtype, Term)
            deps = terms.deps_of((then.dtype, otherwise.dtype))
            return replace(then, dtype=then.dtype._replace(deps=deps))
    elif type(then) is Type and type(otherwise) is Type and then.dtype and otherwise.dtype:
        return element(merge(condition, then.dtype, otherwise.dtype))
    elif alike(then, otherwise):
        return then
    elif type(then) is Term and then.op == "opaque" and terms.is_op(otherwise, "opaque"):
        return terms.derived(then, otherwise, condition, kind=then.args[1])
    if is_stored(then) and is_stored(otherwise) and (doubt := _lost_in(condition)):
        found = [
            each.dtype
            for side in (then, otherwise)
            for each in terms.leaves(side)
            if type(each) is Held
        ]
        deps = terms.deps_of((condition, then, otherwise, *found))
        return Held(doubt._replace(deps=deps), True, doubt.args[0])
    if (joined := _with_shared_arm(condition, then, otherwise)) is not None:
        return joined
    choice = terms.compound("?", condition, then, otherwise)
    return flattened(choice, terms.given_up(choice.deps)) if _is_too_large(choice) else choice


def _is_too_large(choice: Term) -> bool:
    """Each use of a pointer splits the path, so a choice that repeats a few gets less room."""
    if choice.size <= 2 * _MOST_POINTERS:
        return False
    if choice.size > _LARGEST_CHOICE:
        return True
    found = terms.leaves(choice)
    known = [each for each in found if not terms.is_op(each, "opaque")]
    return (
        len(found) > _MOST_POINTERS
        and all(each is None or type(each) is Pointer for each in known)
        and len(found) > 2 * len(set(known))
    )


def _lost_in(condition: Term) -> Term | None:
    """A lost dtype that a condition compares. Whatever is chosen by that is lost too."""
    if terms.UNSTABLE not in condition.deps:
        return None
    compared = (atom.args for atom in terms.atoms(condition) if atom.op == "==")
    return next((each for pair in compared for each in pair if terms.is_op(each, "lost")), None)


def is_stored(content: Value) -> bool:
    """Whether a tensor has storage on every path."""
    if type(content) is Term and content.op == "?":
        return is_stored(content.args[1]) and is_stored(content.args[2])
    return type(content) is Held and content.written


def _is_blank(content: Value) -> bool:
    """A local tensor that has no dtype on some path isn't used there."""
    return type(content) is Held and not content.written and content.dtype is terms.UNDEFINED


def _with_shared_arm(condition: Term, then: Value, otherwise: Value) -> Value:
    """`c ? x : (d ? x : y)` is `c || d ? x : y`, and so for the other arms. Else None.

    This keeps an earlier choice from being copied at every branch that leaves it alone.
    """
    for inner, outer, holds in ((then, otherwise, True), (otherwise, then, False)):
        if type(inner) is Term and inner.op == "?":
            test, *arms = inner.args
            for at, arm in enumerate(arms):
                if alike(arm, outer):
                    reach = condition if holds else terms.negation(condition)
                    apart = terms.both(reach, test if at else terms.negation(test))
                    if type(apart) is not Term:
                        return arms[1 - at] if apart else outer
                    if apart.op != "opaque":
                        return terms.compound("?", apart, arms[1 - at], outer)
    return None


def _same(one: Held, other: Held) -> bool:
    return one.written == other.written and one.dtype == other.dtype


def _more_telling(one: Held, other: Held) -> Held:
    """Prefer a line that names the dtype to one that copies it."""
    best = other if one.source and not other.source else one
    caveat = one.caveat or other.caveat
    return best if best.caveat is caveat else replace(best, caveat=caveat)


def flattened(choice: Term, deps: terms.Deps) -> Value:
    """A choice's alternatives per kernel dtype, under new tests that rest on `deps`."""
    groups: dict[tuple[int, ...], set[DType]] = {}
    distinct: list[Value] = []
    positions_of: dict[object, int] = {}
    unknown = _one_unknown(terms.leaves(choice), deps)
    for together in _told_apart(choice):
        found = set()
        for each in _under(together, choice):
            leaf = unknown if terms.is_op(each, "opaque") else each
            identity = (leaf.written, leaf.dtype) if type(leaf) is Held else leaf
            at = positions_of.setdefault((type(leaf), identity), len(distinct))
            if at == len(distinct):
                distinct.append(leaf)
            found.add(at)
        groups.setdefault(tuple(sorted(found)), set()).update(together)
    result: Value = None
    for count, (positions, dtypes) in enumerate(groups.items()):
        chain = distinct[positions[0]]
        for at in positions[1:]:
            chain = terms.compound("?", terms.opaque(deps), distinct[at], chain)
        among = terms.among(frozenset(dtypes))
        result = terms.compound("?", among, chain, result) if count else chain
    return result


def _one_unknown(alternatives: list[Value], deps: terms.Deps) -> Value:
    """What stands for all the unknown ones among these."""
    unknown = (each for each in alternatives if type(each) is Term and each.op == "opaque")
    found = list(dict.fromkeys(unknown))
    if len(found) < 2:
        return found[0] if found else None
    kind = found[0].args[1]
    is_common = all(each.args[1] == kind for each in found)
    return terms.derived(*found, terms.opaque(deps), kind=kind if is_common else None)


def _told_apart(choice: Term) -> list[frozenset[DType]]:
    """The classes of kernel dtypes that a choice's tests distinguish."""
    classes, pending = [frozenset(ALL_DTYPES)], [choice]
    while pending:
        term = pending.pop()
        if term.op == "in":
            parts = (
                part for each in classes for part in (each & term.args[0], each - term.args[0])
            )
            classes = list(filter(None, parts))
        elif term.op in ("?", "&&", "!"):
            pending += [each for each in term.args if type(each) is Term]
    return classes


def alike(one: Value, other: Value) -> bool:
    """Equal, but for the evidence."""
    if type(one) is Held and type(other) is Held:
        return _same(one, other)
    if type(one) is Term and type(other) is Term and one.op == other.op == "?":
        return one.size == other.size and all(map(alike, one.args, other.args))
    return type(one) is type(other) and one == other


def _pruned(value: Value, condition: Term, holds: bool) -> Value:
    """An arm of a choice, without the inner tests that the choice itself decides."""
    if type(value) is not Term or value.op != "?":
        return value
    test, arms = value.args[0], terms.arms(value)
    if test == condition:
        return arms[not holds]
    for at, arm in enumerate(arms):
        if type(arm) is Term and arm.op == "?" and arm.args[0] == test:
            return terms.compound("?", test, *arms[:at], arm.args[1 + at], *arms[at + 1 :])
    return value


def _under(dtypes: frozenset[DType], value: Value) -> list[Value]:
    """The alternatives that are left for kernel dtypes which no test tells apart."""
    found, pending = [], [value]
    while pending:
        if type(each := pending.pop()) is not Term or each.op != "?":
            found.append(each)
            continue
        test, then, otherwise = each.args
        verdict = _verdict(dtypes, test)
        pending += (otherwise, then) if verdict is None else (then if verdict else otherwise,)
    return found


def _verdict(dtypes: frozenset[DType], test: Term) -> bool | None:
    if test.op == "in":
        return bool(dtypes <= test.args[0])
    verdicts = [_verdict(dtypes, each) for each in test.args] if test.op in ("!", "&&") else [None]
    if test.op == "&&" and False in verdicts:
        return False
    return None if None in verdicts else verdicts[0] == (test.op == "&&")
