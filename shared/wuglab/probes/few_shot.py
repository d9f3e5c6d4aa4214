"""Puts a split to a language model: one prompt for each test cell, with examples from the training set."""

import re
from collections import defaultdict
from itertools import islice

from rapidfuzz.distance import Postfix, Prefix

from wuglab.extraction.thoughts import without_thoughts
from wuglab.forms import strip_punctuation
from wuglab.probes.cipher import PLAIN, cipher_for
from wuglab.probes.features import Features
from wuglab.probes.splits import Split
from wuglab.probes.triples import Triple

PROMPT = """\
Each line gives a word, some grammatical features, and the form that the word takes with them. \
You may not know the language.

{examples}

Work out the pattern, and give the form that completes the next line. Reply with that one form alone, \
written as above.

{question}"""
EXAMPLES_OF_THE_SAME_LEMMA = 4
EXAMPLES_OF_THE_SAME_FEATURES = 8
EXAMPLES_OF_OTHER_FEATURES = 2

_MARKED = re.compile(r"\*\*([^*\n]+)\*\*|`([^`\n]+)`|\"([^\"\n]+)\"|“([^”\n]+)”")
_LEAD_IN = re.compile(r".*(?:=|→|->|:|\b(?:form|answer) (?:is|would be)\b)", re.IGNORECASE)


class FewShot:
    """The prompt never names the language, which would tell the model how to undo the cipher."""

    def __init__(self, split: Split, seed: int, shots: int, enciphered: bool) -> None:
        self.split = split
        self._shots = shots
        self._cipher = cipher_for(split, seed) if enciphered else PLAIN
        self._by_features: defaultdict[Features, list[Triple]] = defaultdict(list)
        self._by_lemma: defaultdict[str, list[Triple]] = defaultdict(list)
        for triple in split.train:
            self._by_features[triple.features].append(triple)
            self._by_lemma[triple.lemma].append(triple)
        self._has_phrases = any(" " in triple.form for triple in split.train)

    def prompt(self, position: int) -> str:
        query = self.split.test[position]
        lines = [f"{self._question(t)} {self._cipher.encipher(t.form)}" for t in self.examples(query)]
        return PROMPT.format(examples="\n".join(lines), question=self._question(query))

    def examples(self, query: Triple) -> list[Triple]:
        """The nearest feature sets and the nearest lemmas within them. The most useful example comes last."""

        def shared_tags(features: Features) -> float:
            return len(set(features) & set(query.features)) / len({*features, *query.features})

        def shared_edges(triple: Triple) -> tuple[int, int]:
            return Postfix.similarity(triple.lemma, query.lemma), Prefix.similarity(triple.lemma, query.lemma)

        own = sorted(self._by_lemma.get(query.lemma, ()), key=lambda t: -shared_tags(t.features))
        chosen = dict.fromkeys(own[: min(EXAMPLES_OF_THE_SAME_LEMMA, self._shots // 4)])
        nearest = sorted(self._by_features, key=shared_tags, reverse=True)
        # A language with few feature sets fills the prompt with more examples of each.
        each = max(EXAMPLES_OF_OTHER_FEATURES, -(-self._shots // len(nearest)))
        for features in nearest:
            count = max(each, EXAMPLES_OF_THE_SAME_FEATURES) if shared_tags(features) == 1 else each
            chosen |= dict.fromkeys(
                sorted(self._by_features[features], key=shared_edges, reverse=True)[:count]
            )
            if len(chosen) >= self._shots:
                break
        return list(islice(chosen, self._shots))[::-1]

    def answer(self, position: int, response: str, truncated: bool = False) -> str | None:
        """The deciphered form. It is "" without one clear form, and None if the reply ended before it."""
        query = self.split.test[position]
        text = without_thoughts(response)
        if truncated:
            text = text.rpartition("\n")[0]
        lines = [line.strip() for line in text.splitlines() if line.strip("` \t")]
        if lines[1:] and lines[0].endswith("!"):  # "Sure!"
            del lines[0]
        question = self._question(query).lower()
        completed = [line for line in lines if line.lstrip("*`> ").lower().startswith(question)]
        bare = [line for line in lines[:1] if not _LEAD_IN.match(line)]
        # After its answer a model may make up further lines, or explain; neither holds another answer.
        explained = [] if truncated else [line for line in lines if not _is_example(line)]
        for candidates in (completed, bare, explained):
            forms = {form for line in candidates if (form := self._form_in(line, query))}
            if len(forms) == 1:
                return self._cipher.decipher(forms.pop())
        return None if truncated else ""

    def _form_in(self, line: str, query: Triple) -> str | None:
        marked = ["".join(groups) for groups in _MARKED.findall(line)]
        if len(marked) > 1:
            asked = (self._cipher.encipher(query.lemma), ";".join(query.features))
            marked = [text for text in marked if strip_punctuation(text) not in asked]
        if len(marked) > 1:
            return None
        form = strip_punctuation(_LEAD_IN.sub("", marked[0] if marked else line, count=1).strip(" */[]"))
        pieces = form.split()
        if self.split.segmented:
            is_prose = len(pieces) > 1 and any(len(piece) > 3 and piece.isascii() for piece in pieces)
        else:
            is_prose = len(pieces) > (4 if self._has_phrases else 1)
        if is_prose or ";" in form:
            return None
        # Chat models start a reply with a capital, which is no part of the form.
        return form[:1].lower() + form[1:] if query.lemma[:1].islower() else form

    def _question(self, triple: Triple) -> str:
        return f"{self._cipher.encipher(triple.lemma)} + {';'.join(triple.features)} ="


def _is_example(line: str) -> bool:
    return " + " in line and "=" in line
