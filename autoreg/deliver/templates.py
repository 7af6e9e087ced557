"""The Jinja2 templates: autoreg's own, and the user's in their place."""

from pathlib import Path
from typing import Any

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from autoreg.deliver import markdown
from autoreg.model import phrases
from autoreg.model.errors import UserError
from autoreg.model.text import printable

COMMIT = "commit.txt.j2"
PULL_REQUEST = "pr.md.j2"
STATUS = "status.md.j2"
REPORT = "report.html.j2"
_NAMES = (COMMIT, PULL_REQUEST, STATUS, REPORT)

_PACKAGE = Path(__file__).resolve().parent.parent
# A wheel has the folder inside the package, and a source tree has it beside the package.
_BUILT_IN = (_PACKAGE / "templates", _PACKAGE.parent / "templates")


class Templates:
    """Files in `overrides` replace the built-in ones of the same name.

    A checkout's config may name that folder, so templates run in Jinja's sandbox.
    """

    def __init__(self, overrides: Path | None = None) -> None:
        own = [name for name in _NAMES if overrides and (overrides / name).is_file()]
        if overrides and not own:
            raise UserError(f"{overrides} holds no template: expected one of {', '.join(_NAMES)}")
        folders = [overrides, *_BUILT_IN] if overrides else _BUILT_IN
        self._environment = SandboxedEnvironment(
            loader=jinja2.FileSystemLoader(folders, encoding="utf-8-sig"),
            autoescape=jinja2.select_autoescape([".html.j2"]),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            auto_reload=False,
        )
        self._environment.filters.update(
            text=markdown.text,
            code=markdown.code,
            prose=markdown.prose,
            block=markdown.block,
            line=lambda value: printable(str(value)),
            listing=phrases.listing,
            counted=phrases.count,
        )

    def render(self, name: str, /, **context: Any) -> str:
        try:
            return self._environment.get_template(name).render(context)
        except jinja2.TemplateSyntaxError as error:
            raise UserError(f"{error.filename}:{error.lineno}: {error.message}") from None
        except Exception as error:  # an expression in a user's template can raise anything
            raise UserError(f"template {name}: {type(error).__name__}: {error}") from error
