"""What is read from a backend's CMake files."""

import random

import pytest

from autoreg.paddle.plugins.backends import Backends
from tests.infer.cases import MemoryTree

OWN = ["kernels/a.cc", "kernels/b.cc", "kernels/deep/c.cc", "old/d.cc"]
PADDLES = ["paddle/phi/funcs/x.cu", "paddle/phi/funcs/y.cu", "paddle/phi/funcs/more/z.cu"]
LIBRARY = "\nadd_library(acme SHARED ${SRCS})"


def backend(text, **files):
    own = dict.fromkeys(OWN, "") | {"CMakeLists.txt": text} | files
    tree = MemoryTree({f"backends/acme/{path}": data for path, data in own.items()})
    return Backends(tree, MemoryTree(dict.fromkeys(PADDLES, "")), [])["backends/acme"]


def compiled(text, **files):
    """The letters of the backend's own files that may be compiled."""
    found = backend(text, **files)
    return "".join(path[-4] for path in OWN if not found.leaves_out(f"backends/acme/{path}"))


@pytest.mark.parametrize(
    ("text", "letters"),
    [
        ("file(GLOB SRCS kernels/*.cc)", "ab"),
        ("FILE(GLOB_RECURSE SRCS CONFIGURE_DEPENDS kernels/*.cc)", "abc"),
        ("file(GLOB SRCS RELATIVE ${CMAKE_SOURCE_DIR} */[!a].cc)", "bd"),
        (
            'set(DIR "${CMAKE_CURRENT_SOURCE_DIR}/kernels")\nset(SRCS ${DIR}/a.cc [[old/d.cc]])',
            "ad",
        ),
        ('set(SRCS "kernels/a.cc;kernels/b.cc") # old/d.cc\n#[[ set(SRCS old/d.cc) ]]', "ab"),
        ("set(SRCS ${SRCS} kernels/a.cc)\nlist(APPEND SRCS old/d.cc)", "ad"),
        ("set(SRCS kernels/a.cc)\nset(SRCS kernels/b.cc)", "b"),
        ("aux_source_directory(old SRCS)", "d"),
        ("set(SRCS kernels/a.cc kernels/b.cc)\nlist(REMOVE_ITEM SRCS kernels/a.cc)", "b"),
        ('file(GLOB_RECURSE SRCS *.cc)\nlist(FILTER SRCS EXCLUDE REGEX "/(old|deep)/")', "ab"),
        ("set(SRCS a.cc b.cc)\nlist(TRANSFORM SRCS PREPEND kernels/)", "ab"),
        ("foreach(n a b)\n list(APPEND SRCS kernels/${n}.cc)\nendforeach()", "ab"),
        ("macro(use n)\n list(APPEND SRCS kernels/${n}.cc)\nendmacro()\nuse(b)", "b"),
        ("set(SRCS kernels/a.cc)\ntarget_sources(acme PRIVATE old/d.cc)", "ad"),
        ("set(SRCS kernels/a.cc)\nif(OFF)\n set(SRCS old/d.cc)\nendif()", "a"),
        ("if(0)\n set(SRCS old/d.cc)\nelse()\n set(SRCS kernels/a.cc)\nendif()", "a"),
    ],
)
def test_the_sources_of_the_library(text, letters):
    assert compiled(text + LIBRARY) == letters


@pytest.mark.parametrize(
    ("text", "letters"),
    [
        ("if(X)\n set(SRCS kernels/a.cc)\nelseif(Y)\n set(SRCS old/d.cc)\nendif()", "ad"),
        ("set(SRCS kernels/a.cc)\nif(X)\n list(REMOVE_ITEM SRCS kernels/a.cc)\nendif()", "a"),
        ("set(SRCS kernels/${FROM_THE_COMMAND_LINE}.cc)", "abc"),
        ("set(SRCS $<$<BOOL:${X}>:old/d.cc>)", "abcd"),
        ("find_kernels(SRCS)", "abcd"),
        ("set(SRCS kernels/a.cc)\nfind_kernels(SRCS)", "abcd"),
        ("set(SRCS kernels/a.cc)\nvendor_compile(old/d.cc)", "ad"),
        ("set(SRCS kernels/a.cc)\nstring(REPLACE a b SRCS ${SRCS})", "abcd"),
        ("set(SRCS kernels/a.cc", "abcd"),
        ("set(SRCS kernels/a.cc)\ninclude(CMakeLists.txt)", "abcd"),
    ],
)
def test_a_file_that_may_be_compiled_is_not_left_out(text, letters):
    assert compiled(text + LIBRARY) == letters


def test_nothing_is_left_out_where_no_library_is_built():
    assert compiled("file(GLOB SRCS kernels/a.cc)") == "abcd"


def test_modules_and_subfolders_are_read():
    files = {
        "cmake/lists.cmake": "set(SRCS ${CMAKE_CURRENT_LIST_DIR}/../kernels/a.cc)",
        "old/CMakeLists.txt": "target_sources(acme PRIVATE d.cc)\nadd_definitions(-DOLD)",
    }
    text = f"set(CMAKE_MODULE_PATH cmake)\ninclude(lists){LIBRARY}\nadd_subdirectory(old)"
    assert compiled(text, **files) == "ad"
    assert backend(text, **files).macros == {}


@pytest.mark.parametrize(
    "root", ["${PADDLE_SOURCE_DIR}", "${CMAKE_SOURCE_DIR}/../../Paddle/", "${ANY_NAME}"]
)
def test_paddles_files_are_listed(root):
    found = backend(
        f"file(GLOB SRCS {root}/paddle/phi/funcs/*.cu {root}/paddle/phi/gone.cu)\n"
        f"list(REMOVE_ITEM SRCS {root}/paddle/phi/funcs/y.cu){LIBRARY}"
    )
    assert {path for path in found.listed if path.endswith(".cu")} == {
        "paddle/phi/funcs/x.cu",
        "paddle/phi/gone.cu",
    }
    assert [path for path in PADDLES if found.leaves_out(path)] == ["paddle/phi/funcs/y.cu"]


def test_include_paths_keep_their_order():
    found = backend(
        "include_directories(${PADDLE_SOURCE_DIR} /opt/sdk ${SDK_INCLUDE} late)\n"
        "include_directories(BEFORE ${CMAKE_SOURCE_DIR}/headers)"
    )
    assert found.include_roots[:3] == ("backends/acme/headers", "", "backends/acme/late")


def test_only_macros_that_every_build_has_are_known():
    found = backend(
        """
        add_definitions(-DA -std=c++17 "-DB=2" -DUNSURE=${VALUE})
        set(CMAKE_CXX_FLAGS "${CMAKE_CXX_FLAGS} -O2 -DC=int")
        add_executable(tool tool.cc)
        target_compile_definitions(tool PRIVATE OF_THE_TOOL)
        target_compile_definitions(acme PUBLIC D=x E)
        if(WITH_F)
          add_definitions(-DF)
        endif()
        """
    )
    assert found.macros == {"A": "1", "B": "2", "C": "int", "D": "x", "E": "1"}


@pytest.mark.parametrize(
    "data",
    [
        "\ufeffset(SRCS\r\n  kernels/a.cc)\r\nadd_library(acme SHARED ${SRCS})".encode(),
        "# 编译\nset(SRCS kernels/a.cc)\nadd_library(acme SHARED ${SRCS})\n".encode("gbk"),
    ],
    ids=["bom and crlf", "gbk"],
)
def test_a_file_as_editors_save_it(data):
    assert compiled(data) == "a"


def test_no_commands_hide_a_source_that_the_library_names():
    commands = [
        "set",
        "list",
        "file",
        "string",
        "include",
        "add_subdirectory",
        "add_library",
        "add_executable",
        "other",
        "get_filename_component",
        "aux_source_directory",
        "target_sources",
        "include_directories",
        "target_compile_definitions",
        "add_definitions",
    ]
    words = [
        "SRCS",
        "${SRCS}",
        "${${X}}",
        '""',
        "APPEND",
        "FILTER",
        "EXCLUDE",
        "REGEX",
        "TRANSFORM",
        "GLOB",
        "RELATIVE",
        "CACHE",
        "[z-a]*",
        "../../../..",
        "/",
        ".",
        "-D",
        "$<X>",
        "kernels",
        "ABSOLUTE",
        "IN",
        "LISTS",
    ]
    blocks = ["{0}", "if({1})\n{0}\nendif()", "foreach({1})\n{0}\nendforeach()"]
    blocks += ["macro(other {1})\n{0}\nendmacro()"]
    chance = random.Random(0)

    def arguments():
        return " ".join(chance.choices(words, k=chance.randrange(6)))

    for _ in range(300):
        calls = [f"{name}({arguments()})" for name in chance.choices(commands, k=6)]
        text = "\n".join(chance.choice(blocks).format(call, arguments()) for call in calls)
        assert "a" in compiled(f"{text}\nadd_library(acme SHARED kernels/a.cc)"), text
