"""From a saved file's bytes to the tracker's text."""

import codecs
import json
import re
from typing import Any

from autoreg.model.errors import UserError

MAX_BYTES = 1 << 20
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
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encodings = ["utf-16"]
    elif 10 * data.rstrip(b"\0").count(0) > len(data):
        encodings = ["utf-16-be" if data[::2].count(0) > data[1::2].count(0) else "utf-16-le"]
    else:
        encodings = ["utf-8", "gb18030"]
    for encoding in encodings:
        try:
            return data.decode(encoding)
        except UnicodeDecodeError:
            continue
    raise UserError("it is not text in UTF-8, UTF-16 or GBK; save it as UTF-8")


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
