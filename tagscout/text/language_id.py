"""Language identification, by py3langid's character n-gram model and by word frequencies."""

import re
from collections.abc import Iterable, Sequence
from functools import cache

from py3langid.langid import MODEL_FILE, LanguageIdentifier

from tagscout.text.frequency import MAJOR_LANGUAGES, get_zipf, has_frequencies
from tagscout.text.languages import list_spacy_codes

# In characters. A longer input does not improve the prediction.
MAX_INPUT_LENGTH = 600
# A text of a few words is often more probable in another language, but its true language is seldom below this.
MIN_LANGUAGE_PROBABILITY = 0.005
# The probability from which a text counts as written in a language.
MIN_CONFIDENCE = 0.9
# A short text's words are looked up in these, and in any language with this probability in the n-gram model.
COMMON_LANGUAGES, MIN_CANDIDATE_PROBABILITY = (*MAJOR_LANGUAGES, "nl", "pt"), 0.01
MAX_WORDS = 30
# The Zipf frequency assumed for a word outside the lists of common words.
UNKNOWN_WORD_ZIPF = 2.5
# A likelihood ratio of about 30 to 1.
MIN_ZIPF_MARGIN = 1.5

# By spaCy code, in descending order.
type LanguageProbabilities = dict[str, float]


def _to_spacy_code(label: str) -> str:
    return "nb" if label == "no" else label


@cache
def _load_identifier() -> LanguageIdentifier:
    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    # Dialects that spaCy lacks would take probability mass from the related major languages.
    identifier.set_languages([label for label in identifier.labels if _to_spacy_code(label) in list_spacy_codes()])
    return identifier


@cache
def can_identify(code: str) -> bool:
    return code in map(_to_spacy_code, _load_identifier().labels)


def predict_language_probabilities(text: str) -> LanguageProbabilities:
    """Return the probability of each language for `text`, from the n-gram model."""
    ranking = _load_identifier().rank(text[:MAX_INPUT_LENGTH])
    return {_to_spacy_code(label): float(probability) for label, probability in ranking}


def select_confident_language(probabilities: LanguageProbabilities) -> str | None:
    """Return the code whose probability is at least `MIN_CONFIDENCE`, if any."""
    return next((code for code, probability in probabilities.items() if probability >= MIN_CONFIDENCE), None)


def predict_probable_languages(text: str) -> LanguageProbabilities:
    """Return the probable languages of `text`. If the n-gram model is not confident, word frequencies may decide."""
    if not any(map(str.isalpha, text)):
        return {}
    ranking = predict_language_probabilities(text).items()
    probabilities = {code: probability for code, probability in ranking if probability >= MIN_CANDIDATE_PROBABILITY}
    if select_confident_language(probabilities):
        return probabilities
    return _predict_by_word_frequency(text, probabilities) or probabilities


def detect_sentence_language(sentences: Sequence[str], code: str) -> str | None:
    """Return `code` if any of `sentences` is confidently in that language, or else the first confident prediction."""
    foreign_code = None
    for sentence in sentences if sentences and can_identify(code) else ():
        if (predicted_code := select_confident_language(predict_language_probabilities(sentence))) == code:
            return code
        foreign_code = foreign_code or predicted_code
    return foreign_code


def is_foreign(text: str, code: str) -> bool:
    """Return whether `text` is, with high confidence, in a language other than `code`."""
    if not text.strip() or not can_identify(code):
        return False
    label, _ = _load_identifier().classify(text[:MAX_INPUT_LENGTH])
    return _to_spacy_code(label) != code and predict_language_probabilities(text)[code] < MIN_LANGUAGE_PROBABILITY


def _predict_by_word_frequency(text: str, candidate_codes: Iterable[str]) -> LanguageProbabilities:
    """Return the language of a `text` such as "Great stay!", which is too short for the character n-gram model."""
    words = re.findall(r"[^\W\d_]+", text.casefold())[:MAX_WORDS]
    codes = filter(has_frequencies, {*COMMON_LANGUAGES, *candidate_codes})
    scores = {code: [max(get_zipf(word, code, "small"), UNKNOWN_WORD_ZIPF) for word in words] for code in codes}
    best, second = sorted(scores, key=lambda code: (-sum(scores[code]), code))[:2]
    is_confident = sum(scores[best]) - sum(scores[second]) >= MIN_ZIPF_MARGIN and UNKNOWN_WORD_ZIPF not in scores[best]
    return {best: 1.0} if is_confident else {}
