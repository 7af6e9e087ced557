"""Commands that run an operator's tests so that they read what a patch has edited."""

import posixpath
import re
import shlex
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import PurePosixPath

from autoreg.model.plans import Subject
from autoreg.paddle.operators.unit_tests import USUAL_FOLDERS

_STATIC_BUILD = "FLAGS_new_executor_static_build=1"
_NO_PIR = "FLAGS_enable_pir_api=0"
_READ_BY_DEFAULT = frozenset({Subject.INFER_META, Subject.KERNEL})
_FOLDERS_OF_BACKENDS = {"onednn": ("onednn", "mkldnn"), "kps": ("xpu",)}


@dataclass(frozen=True)
class Trial:
    """One setting of the flags. `python` needs only an installed Paddle, and `ctest` its build."""

    is_static_build: bool
    python: str
    ctest: str


def trials(
    tests: Sequence[str], subjects: Collection[Subject], pir_is_default: bool
) -> list[Trial]:
    """Only the static-build executor reads registrations, its branches and the blacklist."""
    static = [_NO_PIR, _STATIC_BUILD] if pir_is_default else [_STATIC_BUILD]
    settings: list[list[str]] = []
    if not _READ_BY_DEFAULT.isdisjoint(subjects):
        settings.append([])
    if not subjects or not _READ_BY_DEFAULT.issuperset(subjects):
        settings.append(static)
    return [Trial(bool(flags), _python(tests, flags), _ctest(tests, flags)) for flags in settings]


def runnable(tests: Sequence[str], backends: Collection[str]) -> list[str]:
    """The tests that need no other hardware or build than the patch does; failing that, all."""
    names = [backend.lower() for backend in backends]
    own = [folder for name in names for folder in _FOLDERS_OF_BACKENDS.get(name, (name,))]
    wanted = [test for test in tests if PurePosixPath(test).parent.name in (*USUAL_FOLDERS, *own)]
    return wanted or list(tests)


def _python(tests: Sequence[str], flags: Sequence[str]) -> str:
    lines = []
    for folder, files in groupby(sorted(tests, key=posixpath.dirname), posixpath.dirname):
        modules = [PurePosixPath(file).stem for file in files]
        path = ":".join(_import_folders(folder))
        words = [*flags, f"PYTHONPATH={shlex.quote(path)}", "python -m unittest"]
        lines.append(f"(cd {shlex.quote(folder)} && {' '.join(words)} {shlex.join(modules)})")
    return "\n".join(lines)


def _import_folders(folder: str) -> list[str]:
    """Where tests import `op_test` and their other helpers from, as seen from their folder."""
    parts = folder.split("/")
    if parts[0] == "backends":
        helpers = ["python", "python/tests", "Paddle/test/legacy_test"]
    elif "unittests" in parts:
        helpers = ["/".join(parts[: parts.index("unittests") + 1])]
    else:
        top = "/".join(parts[: parts.index("test") + 1]) if "test" in parts else parts[0]
        helpers = [top, f"{top}/legacy_test"]
    return [posixpath.relpath(f"/{helper}", f"/{folder}") for helper in helpers]


def _ctest(tests: Sequence[str], flags: Sequence[str]) -> str:
    names = "|".join(dict.fromkeys(re.escape(PurePosixPath(test).stem) for test in tests))
    return " ".join([*flags, "ctest --output-on-failure -R", shlex.quote(f"^({names})$")])
