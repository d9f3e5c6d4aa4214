"""From bytes to text, and from text as it was typed to text as it is kept."""

import math
import re
import unicodedata

import charset_normalizer

from wuglab.errors import InvalidInput

SAVE_AS = 'Save it as "CSV UTF-8" or as an .xlsx workbook.'

# In order of preference. Among all code pages a few accented letters fit several, and guesses go wrong.
_ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252"]
_LINE_END = re.compile(r"\r\n?|\n")
_INVISIBLE = "\u200b\u200e\u200f\u2060\ufeff"
# French wants a no-break space inside guillemets and before tall punctuation. Others come with pasted text.
_STRAY_NO_BREAK_SPACE = re.compile("(?<!«)\u00a0(?![:;!?»])")


def decode(data: bytes, name: str) -> str:
    """The text of a file in UTF-8, UTF-16, UTF-32 or Windows-1252.

    Nonce words and IPA look like noise to the library, so it rules out no encoding for its looks.
    """
    matches = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf)
    if not matches:
        raise InvalidInput(f"{name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return str(min(matches, key=lambda match: _ENCODINGS.index(match.encoding))).lstrip("\ufeff")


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
