"""The baseline for opinions in English: dependency patterns find the pairs, and VADER's lexicon gives the polarity."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from peer_runner import run_peer
from spacy.language import Language
from spacy.tokens import Token

NEGATIONS = ("not", "n't", "never", "no", "hardly", "without")
SUBJECTS = ("nsubj", "nsubjpass")


@cache
def _load_lexicon() -> dict[str, float]:
    return dict(run_peer("vader_lexicon"))


def find_opinions(nlp: Language, texts: Iterable[str]) -> list[dict[str, Any]]:
    """Return the aspects of each text in the span JSONL format. `nlp` needs a tagger, a parser and a lemmatizer."""
    return [{"spans": [span for token in doc for span in _iter_opinion_spans(token)]} for doc in nlp.pipe(texts)]


def _iter_opinion_spans(token: Token) -> Iterator[dict[str, Any]]:
    valence = _load_lexicon().get(token.lower_) or _load_lexicon().get(token.lemma_.lower())
    if not valence:
        return
    is_positive = (valence > 0) != _is_negated(token)
    for noun in _find_target_nouns(token):
        if noun.pos_ in ("NOUN", "PROPN"):
            start = noun
            while start.i and start.nbor(-1).dep_ == "compound" and start.i <= start.nbor(-1).head.i <= noun.i:
                start = start.nbor(-1)
            yield {
                "start": start.idx,
                "end": noun.idx + len(noun),
                "polarity": "positive" if is_positive else "negative",
                "opinion": [token.idx, token.idx + len(token)],
            }


def _find_first_conjunct(token: Token) -> Token:
    """In "fresh and tasty", the first adjective carries the link to the noun."""
    while token.dep_ == "conj" and token.head.pos_ == token.pos_ and not _list_children(token, SUBJECTS):
        token = token.head
    return token


def _list_children(token: Token, relations: tuple[str, ...]) -> list[Token]:
    return [child for child in token.children if child.dep_ in relations]


def _find_target_nouns(token: Token) -> list[Token]:
    first = _find_first_conjunct(token)
    if first.dep_ == "amod":  # great food
        return [first.head]
    if first.dep_ in ("acomp", "attr", "oprd", "advmod"):  # the food was great, a delight, cooked perfectly
        verb = _find_first_conjunct(first.head)
        nouns = [verb.head] if verb.dep_ == "relcl" else _list_children(verb, SUBJECTS)
    elif token.pos_ == "VERB":  # loved the food, the food disappoints
        nouns = _list_children(token, ("dobj",)) or _list_children(first, SUBJECTS)
    else:  # food great
        nouns = _list_children(first, SUBJECTS)
    return [conjunct for noun in nouns for conjunct in (noun, *noun.conjuncts) if conjunct.i >= noun.i]


def _is_negated(token: Token) -> bool:
    scopes = [token, token.head] if token.dep_ in ("acomp", "attr", "advmod", "amod") else [token]
    if token.dep_ == "amod" and token.head.dep_ == "attr":
        scopes.append(token.head.head)
    return any(child.dep_ == "neg" or child.lower_ in NEGATIONS for scope in scopes for child in scope.children)
