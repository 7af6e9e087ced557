"""What installing autoreg asks for."""

import runpy
import sysconfig
import tomllib

import pytest

from tests.helpers import PROJECT


@pytest.mark.parametrize(
    ("host", "has_formatter"),
    [
        ("x86_64-pc-linux-gnu", True),
        ("aarch64-apple-darwin", True),
        ("x86_64-pc-linux-musl", False),
    ],
)
def test_clang_format_is_required_only_where_it_has_a_wheel(monkeypatch, host, has_formatter):
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text(encoding="utf-8"))
    config = project["tool"]["hatch"]["metadata"]["hooks"]["custom"]
    hook = runpy.run_path(str(PROJECT / "hatch_build.py"))["Dependencies"](str(PROJECT), config)
    monkeypatch.setattr(sysconfig, "get_config_var", {"HOST_GNU_TYPE": host}.get)
    metadata = {}
    hook.update(metadata)
    assert ("clang-format==13.0.0" in metadata["dependencies"]) == has_formatter
    assert set(config["always"]) <= set(metadata["dependencies"])
