from autoreg.cxx.edited import EditedLinker, EditedProgram
from autoreg.cxx.linker import Linker
from autoreg.cxx.program import Program
from autoreg.cxx.units import Unit
from autoreg.infer.models import DIALECT

FILES = {
    "a.cc": b'#include "a.h"\nDECLARE(First)\nvoid Own() {}\n',
    "a.h": b"#define DECLARE(name) void name##Kernel() {}\n",
    "b.cc": b'#include "b.h"\nvoid Other() {}\n',
    "b.h": b"void Other();\n",
}


class Files(dict):
    def read(self, path):
        return self[path]

    def resolve(self, include, includer):
        return include if include in self else None


def programs(edits):
    base = Program(Files(FILES), DIALECT)
    for path in ("a.cc", "b.cc"):
        Unit(base, path)
    return base, EditedProgram(Files(FILES | edits), base, lambda _: None)


def test_a_file_that_is_not_edited_keeps_its_declarations():
    base, edited = programs({"b.h": b"void Other();\nvoid New();\n"})
    assert (
        Unit(edited, "a.cc").named("FirstKernel") == Unit(base, "a.cc").named("FirstKernel") != []
    )
    assert len(Unit(edited, "b.cc").named("New")) == 1
    assert Unit(base, "b.cc").named("New") == []


def test_an_edited_macro_is_expanded_again_where_it_is_used():
    _, edited = programs({"a.h": b"#define DECLARE(name) void name##Functor() {}\n"})
    unit = Unit(edited, "a.cc")
    assert (len(unit.named("FirstFunctor")), len(unit.named("FirstKernel"))) == (1, 0)


def test_a_new_include_brings_its_macros():
    files = FILES | {"b.cc": b'#include "b.h"\nDECLARE(Second)\n'}
    base = Program(Files(files), DIALECT)
    edited = EditedProgram(Files(files | {"b.h": b'#include "a.h"\n'}), base, lambda _: None)
    assert [len(Unit(each, "b.cc").named("SecondKernel")) for each in (base, edited)] == [0, 1]


def test_the_linker_finds_a_definition_where_it_has_moved():
    base = Linker(lambda: ["a.cc", "b.cc"], FILES.__getitem__)
    after = FILES | {"a.cc": b"void Other() {}\n"}
    edited = EditedLinker(base, after.__getitem__, ["a.cc"])
    assert edited.search("likely Other") == ["a.cc", "b.cc"]
    assert (base.search("likely Own"), edited.search("likely Own")) == (["a.cc"], [])
