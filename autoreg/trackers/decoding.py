"""From a saved file's bytes to the tracker's text."""

import json
import re
from typing import Any

import chardet

from autoreg.model.errors import UserError

MAX_BYTES = 1 << 20
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030")
_CONTROL = re.compile("[\x00-\x08\x0e-\x1f\ufeff]")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_JSON = re.compile(r'(?:```\w*\s*)?((?:\{|\[\s*[{"]).*)', re.DOTALL)
_LINE_END = re.compile("\r*\n|[\r\x0b\x0c\x85\u2028\u2029]")


def tracker_text(data: bytes) -> str:
    """Decoded, taken out of `gh`'s JSON, and with LF for every line end."""
    if len(data) > MAX_BYTES:
        raise UserError(f"it is larger than {MAX_BYTES >> 20} MB")
    text = _COLOUR.sub("", _decode(data)).lstrip("\ufeff")
    if found := _JSON.fullmatch(text.strip()):
        text = _unwrap(found[1].removesuffix("```"))
    return _CONTROL.sub("", _LINE_END.sub("\n", text))


def _decode(data: bytes) -> str:
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise UserError("it is a workbook; save the sheet as CSV")
    colourless = data.replace(b"\x1b", b" ")  # with escape codes, it would count as binary
    guess = chardet.detect(
        colourless, max_bytes=MAX_BYTES, include_encodings=_ENCODINGS, no_match_encoding="gb18030"
    )
    try:
        return data.decode(guess["encoding"] or "utf-8")
    except UnicodeDecodeError:
        raise UserError("it is not text in UTF-8, UTF-16 or GBK; save it as UTF-8") from None


def _unwrap(text: str) -> str:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UserError(f"it is not valid JSON: {error}") from None
    return "\n\n".join(map(_body, document if isinstance(document, list) else [document]))


def _body(value: Any) -> str:
    body = value.get("body") if isinstance(value, dict) else value
    if not isinstance(body, str):
        raise UserError('its JSON has no "body"; save it with `gh issue view N --json body`')
    return body
