"""Languages: their BCP 47 codes, English names and families."""

import re
import tomllib
from functools import cache, lru_cache
from pathlib import Path

from wuglab.errors import InvalidInput

DATA = Path(__file__).parent / "data"
LONGEST_NAME = 80
QUALIFIED_NAME = re.compile(r"(?P<language>[^(]+)\((?P<qualifiers>[^()]+)\)")
# ISO 639 reserves these for text that is in no single known language.
NOT_LANGUAGES = {"mis", "mul", "und", "zxx"}
RIGHT_TO_LEFT_SCRIPTS = {"Adlm", "Arab", "Aran", "Hebr", "Mand", "Nkoo", "Rohg", "Samr", "Syrc", "Thaa"}


@lru_cache(maxsize=4096)
def language_code(name_or_code: str) -> str:
    """The standard code: "German", "DE" and "deu" give "de", and "pt_br" gives "pt-BR"."""
    text = " ".join(name_or_code.split())
    if len(text) <= LONGEST_NAME:
        by_code = _from_code(text)
        by_name = _from_name(text) if by_code is None or text.istitle() else None
        if by_name and (by_code is None or _is_meant_as_name(text, by_name)):
            return by_name
        if by_code:
            return by_code
    raise InvalidInput(
        f'"{text[:LONGEST_NAME]}" is not a known language. Give a code such as de, deu or pt-BR, '
        "or an English name such as German."
    )


@lru_cache(maxsize=4096)
def language_name(code: str) -> str:
    from langcodes import Language

    return Language.get(code).display_name()


def base_language(code: str) -> str:
    """The code without its variety: "pt" for "pt-BR"."""
    return code.partition("-")[0]


def language_family(code: str) -> str | None:
    """The group of close relatives, such as Romance, or None where none is on record."""
    return _families().get(base_language(code))


@lru_cache(maxsize=4096)
def is_right_to_left(code: str) -> bool:
    from langcodes import Language

    return Language.get(code).maximize().script in RIGHT_TO_LEFT_SCRIPTS


@cache
def _families() -> dict[str, str]:
    families = tomllib.loads((DATA / "families.toml").read_text(encoding="utf-8"))
    return {code: family for family, codes in families.items() for code in codes}


def _from_code(text: str) -> str | None:
    from langcodes import Language, standardize_tag

    try:
        language = Language.get(standardize_tag(text))
    except ValueError:
        return None
    subtag = language.language or "und"
    if subtag in NOT_LANGUAGES or not subtag.isalpha() or language.extlangs or not language.is_valid():
        return None
    return language.to_tag()


def _from_name(text: str) -> str | None:
    """Also reads a variety as `language_name` writes it: "Portuguese (Brazil)"."""
    if code := _subtag("language", text):
        return _from_code(code)
    qualified = QUALIFIED_NAME.fullmatch(text)
    if qualified is None:
        return None
    subtags = [_subtag("language", qualified["language"])]
    for qualifier in qualified["qualifiers"].split(","):
        subtags.append(_subtag("territory", qualifier) or _subtag("script", qualifier))
    return _from_code("-".join(filter(None, subtags))) if all(subtags) else None


def _subtag(category: str, name: str) -> str | None:
    """An exact look-up: `langcodes.find` matches prefixes, and so reads "Germanic" as German."""
    from language_data.names import normalize_name

    return _english_names(category).get(normalize_name(name))


@cache
def _english_names(category: str) -> dict[str, str]:
    from language_data.names import load_trie
    from language_data.util import data_filename

    trie = load_trie(data_filename(f"trie/en/name_to_{category}.marisa"))
    return {name: code.decode() for name, code in trie.items()}


def _is_meant_as_name(text: str, named: str) -> bool:
    """Some names spell another language's code. "Mon" and "Ga" are names; "mon" and "En" are codes."""
    from langcodes import Language

    return len(text) > 2 or Language.get(named).speaking_population() > 0
