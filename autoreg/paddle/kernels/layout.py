"""Where Paddle and its plugins keep their kernels."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from autoreg.model.errors import UserError
from autoreg.paddle.kernels.forms import PLUGIN_MACROS
from autoreg.source.tree import Tree

HEADERS = (".h", ".hpp", ".cuh", ".inc")

_SOURCES = (".cc", ".cu", ".kps", ".cpp", ".cxx", *HEADERS)
_PADDLE_FOLDERS = ("paddle/phi", "paddle/fluid")
_TESTS = frozenset({"test", "tests", "unittests"})
_NOT_THE_PLUGINS_OWN = frozenset({"Paddle", "build", "third_party", "site-packages"})


def find_root(folder: Path) -> Path:
    """The checkout around `folder`. Failing a Paddle-shaped parent, that is its repository."""
    folder = folder.absolute()
    for candidate in (folder, *folder.parents):
        is_bare = (candidate / "HEAD").is_file() and (candidate / "objects").is_dir()
        if is_bare or (candidate / ".git").exists() or _looks_like_root(candidate):
            return candidate
    if (folder / "kernels").is_dir():
        return folder
    raise UserError(f"{folder} is not inside a Paddle checkout; name one with --repo")


def _looks_like_root(folder: Path) -> bool:
    return (folder / "paddle/phi").is_dir() or any(folder.glob("backends/*/kernels"))


def paddle_sources(tree: Tree) -> list[str]:
    """The C++ files of Paddle itself; none if `tree` is something else."""
    return _sources(path for folder in _PADDLE_FOLDERS for path in tree.files(folder))


def plugin_sources(tree: Tree) -> list[str]:
    """The C++ files of PaddleCustomDevice or of one vendor; none if `tree` is something else."""
    own = [
        path
        for path in _sources(tree.files(""))
        if _NOT_THE_PLUGINS_OWN.isdisjoint(path.split("/")) and "/paddle/phi/" not in path
    ]
    if any(path.startswith("backends/") and "/kernels/" in path for path in own):
        return own
    tree.prefetch(own)
    macros = [macro.encode() for macro in PLUGIN_MACROS]
    return own if any(macro in tree.read(path) for path in own for macro in macros) else []


def backend_folder(path: str) -> str:
    """For a file of a plugin: `backends/npu`, or else the folder that holds its `kernels`."""
    folders = path.split("/")[:-1]
    if folders[:1] == ["backends"]:
        return "/".join(folders[:2])
    return "/".join(folders[: folders.index("kernels") if "kernels" in folders else 1])


def _sources(paths: Iterable[str]) -> list[str]:
    return [path for path in paths if path.endswith(_SOURCES) and not _is_test(path.split("/"))]


def _is_test(parts: Sequence[str]) -> bool:
    return not _TESTS.isdisjoint(parts) or ("_test." in parts[-1] and "kernels" not in parts)
