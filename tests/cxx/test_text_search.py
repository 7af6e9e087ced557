from autoreg.cxx.usage.text_search import TextSearch

FILES = {
    "a.h": b"_INIT_1(x) INIT",
    "b.h": b"",
    "c.h": b"_INIT_12(x)\n_INIT_1",
    "d.h": b"_INIT_12 __ 7",
}


def test_words_that_differ_only_in_their_ends_are_told_apart():
    search = TextSearch(list(FILES), FILES.get)
    found = {word: search.mentioning(word) for word in ("_INIT_1", "_INIT_12", "INIT", "__", "X")}
    assert found == {
        "_INIT_1": ["a.h", "c.h"],
        "_INIT_12": ["c.h", "d.h"],
        "INIT": ["a.h"],
        "__": ["d.h"],
        "X": [],
    }
