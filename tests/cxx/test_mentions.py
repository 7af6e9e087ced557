import pytest

from autoreg.cxx.mentions import ANYHOW, TESTED, Mentions


@pytest.mark.parametrize(
    "code",
    [
        *(
            "k = 1;",
            "k += 1;",
            "k <<= 1;",
            "k>>=1;",
            "k *= 2;",
            "k |= 1;",
            "k++;",
            "++ k;",
            "-- k;",
        ),
        *(
            "f(k);",
            "f (a, k);",
            "(k) = 1;",
            "p = &k + 1;",
            "p = & k + 1;",
            "in >> k;",
            "in >> k >> j;",
        ),
        *("int& r = k;", "(c ? k : j) = 1;", "k.clear();", "k[0] = 1;", "this->k = 1;", "a + ++k;"),
        *("a = b * k++;", "if (k = 1) f();", "if (in >> k) f();", "return k;", "a < k.Next();"),
    ],
)
def test_a_name_that_may_change_is_touched(code):
    assert "k" in Mentions(code).touched


@pytest.mark.parametrize(
    "code", ["a = k * 2;", "a = b + k;", "a[k] = 1;", "if (k) f();", "f(k == 1);", "a.k = 1;"]
)
def test_an_operand_is_not(code):
    assert "k" not in Mentions(code).touched


def test_uses():
    code = Mentions("if (t) { t->Resize(t->dims()); f(t->Resize(d), t.data<T>(), tt, o.t, t); }")
    assert code.uses("t") == (TESTED, "Resize;", "dims", "Resize", "data<", ANYHOW)
