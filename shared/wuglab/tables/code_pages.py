"""Guards against a file in another code page, which reads as Windows-1252 with the wrong letters."""

import re
from collections.abc import Iterable
from contextlib import suppress

from wuglab.errors import InvalidInput
from wuglab.languages import base_language, language_code
from wuglab.tables.text import SAVE_AS, split_lines

# The languages that Windows-1252 can write.
_WESTERN = {
    *("da", "de", "en", "fo", "fy", "is", "lb", "nb", "nl", "nn", "no", "sv", "af"),
    *("ca", "es", "fr", "gl", "it", "oc", "pt"),
    *("br", "et", "eu", "fi", "fil", "ga", "gd", "id", "ms", "sq", "sw"),
}
# What Mac Roman's á, à, â, ä, ã, é, ü and ß become in Windows-1252. No word has these after a small letter.
_FROM_A_MAC = re.compile("[a-z][‡ˆ‰Š‹Ž§]|Ÿ[a-z]|[a-z]Ÿ")


def check_code_page(data: bytes, text: str, languages: Iterable[str], name: str) -> None:
    """`text` is what `data` was read as, and `languages` are those of its rows that have accents."""
    if len(text) != len(data) or data.isascii():
        return
    if sign := _FROM_A_MAC.search(text):
        line = len(split_lines(text[: sign.start()]))
        raise InvalidInput(f"{name} seems to be in an older Mac encoding (see line {line}). {SAVE_AS}")
    if doubtful := sorted(filter(_could_be_misread, set(languages))):
        raise InvalidInput(
            f"{name} is not in Unicode, so the letters of its rows in {', '.join(doubtful)} cannot be read "
            f"with certainty. {SAVE_AS}"
        )


def _could_be_misread(language: str) -> bool:
    """Romanian "două", saved in Windows-1250, reads as "douã", and nothing in the bytes shows it."""
    with suppress(InvalidInput):
        return base_language(language_code(language)) not in _WESTERN
    return False
