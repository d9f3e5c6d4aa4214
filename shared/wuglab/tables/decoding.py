"""From bytes to text. Other code pages would read as Windows-1252 with wrong letters, and are refused."""

import math
import re
from collections.abc import Iterable
from contextlib import suppress

import charset_normalizer

from wuglab.errors import InvalidInput
from wuglab.languages import base_language, language_code
from wuglab.tables.text import SAVE_AS, split_lines

# In order of preference. Among all code pages a few accented letters fit several, and guesses go wrong.
_ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252"]
# The languages that Windows-1252 can write.
_WESTERN = {
    *("da", "de", "en", "fo", "fy", "is", "lb", "nb", "nl", "nn", "no", "sv", "af"),
    *("ca", "es", "fr", "gl", "it", "oc", "pt"),
    *("br", "et", "eu", "fi", "fil", "ga", "gd", "id", "ms", "sq", "sw"),
}
# No word has these: what becomes of Mac Roman's accents, Polish letters, other alphabets and damaged UTF-8.
_NO_WORD = re.compile("[a-z][‡ˆ‰Š‹Ž§Ÿ]|Ÿ[a-z]|[a-z][³¹¾¿][a-z]|[À-ÖØ-öø-ÿ]{4}|Ã[¡-¿]")


def decode(data: bytes, name: str, language: str | None = None) -> str:
    """The text of a file in UTF-8, UTF-16, UTF-32 or Windows-1252.

    Nonce words and IPA look like noise to the library, so it rules out no encoding for its looks.
    """
    matches = charset_normalizer.from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf)
    if not matches:
        raise InvalidInput(f"{name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    text = str(min(matches, key=lambda match: _ENCODINGS.index(match.encoding))).lstrip("\ufeff")
    if is_windows_1252(data, text):
        if sign := _NO_WORD.search(text):
            line = len(split_lines(text[: sign.start()]))
            raise InvalidInput(
                f"{name} is in an older encoding that would be misread (see line {line}). {SAVE_AS}"
            )
        require_western([language] if language else [], name)
    return text


def is_windows_1252(data: bytes, text: str) -> bool:
    """Whether `text` has accents and was read from `data` one byte to a letter."""
    return len(text) == len(data) and not data.isascii()


def require_western(languages: Iterable[str], name: str) -> None:
    """Romanian "două", saved in Windows-1250, reads as "douã", and nothing in the bytes shows it."""
    if doubtful := sorted(filter(_needs_another_code_page, set(languages))):
        raise InvalidInput(
            f"{name} is not in Unicode, so its letters in {', '.join(doubtful)} cannot be read with "
            f"certainty. {SAVE_AS}"
        )


def _needs_another_code_page(language: str) -> bool:
    with suppress(InvalidInput):  # an unknown language is reported later, with its row
        return base_language(language_code(language)) not in _WESTERN
    return False
