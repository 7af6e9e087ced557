"""Choices stay small, and lose no alternative."""

from autoreg.infer.domain import terms
from autoreg.infer.domain.choices import flattened, merge
from autoreg.infer.domain.values import Cell, Pointer, Tensor


def test_a_choice_that_repeats_a_few_pointers_stays_small():
    pointers = [Pointer(Tensor(Cell(None))) for _ in range(3)]
    choice = pointers[0]
    for each in pointers * 20:
        choice = merge(terms.opaque(), each, choice)
    found = terms.leaves(choice)
    assert set(found) == set(pointers)
    assert len(found) <= 8


def test_the_unknowns_of_a_flattened_choice_lead_to_all_that_they_did():
    cells = [Cell(None) for _ in range(20)]
    chain = None
    for each in cells:
        chain = terms.compound("?", terms.opaque(), terms.opaque(reach=terms.Reach([each])), chain)
    (unknown,) = filter(None, terms.leaves(flattened(chain, terms.NO_DEPS)))
    assert set(terms.reach_of(unknown).values) == set(cells)
