"""From bytes to text, and from text as it was typed to text as it is kept."""

import json
import re
import unicodedata

from wuglab.errors import InvalidInput

SAVE_AS = 'Save it as "CSV UTF-8" or as an .xlsx workbook.'

_LINE_END = re.compile(r"\r\n?|\n")
_INVISIBLE = "\u200b\u200e\u200f\u2060\ufeff"
# French wants a no-break space inside guillemets and before tall punctuation. Others come with pasted text.
_STRAY_NO_BREAK_SPACE = re.compile("(?<!«)\u00a0(?![:;!?»])")


def decode(data: bytes, name: str) -> str:
    """The text of a file in UTF-8, UTF-16 or UTF-32, which JSON's rule tells apart by their first bytes.

    Older encodings are refused. The same byte is "ã" on one computer and "ă" on another, and a nonce word
    could have either.
    """
    try:
        return data.decode(json.detect_encoding(data)).lstrip("\ufeff")
    except UnicodeDecodeError as error:
        line = len(error.object[: error.start + 1].splitlines())
        raise InvalidInput(
            f"{name} is not text in UTF-8 (see line {line}). In an older encoding, such as Windows-1252 or "
            'Mac Roman, accented letters would be misread. Save it as UTF-8: in Excel, choose "CSV UTF-8".'
        ) from None


def split_lines(text: str) -> list[str]:
    """Only at the line ends of Unix, Windows and older Macs, so that numbers agree with an editor's."""
    return _LINE_END.split(text)


def tidy_cell(text: str) -> str:
    """In NFC, with plain line ends and spaces, and with no space or invisible mark around it."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", _STRAY_NO_BREAK_SPACE.sub(" ", text)).strip().strip(_INVISIBLE)
    return (_LINE_END.sub("\n", text) if "\r" in text else text).strip()


def tidy_cells(row: list[str]) -> list[str]:
    joined = "".join(row)
    needs_only_stripping = joined.isascii() and "\r" not in joined
    return list(map(str.strip if needs_only_stripping else tidy_cell, row))
