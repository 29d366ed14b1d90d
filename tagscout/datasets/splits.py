"""Assigns texts to train, dev and test so that no text, nor a duplicate of one, occurs in two splits."""

from collections.abc import Iterable
from dataclasses import replace

from tagscout.paths import SPLITS
from tagscout.records import LabelledText
from tagscout.storage.hashing import hash_text
from tagscout.text.markup import strip_markup
from tagscout.text.normalization import WORD, normalize_text

# Unlabelled texts are truncated to this many characters for training and for labelling tools.
MAX_SAMPLE_CHARACTERS = 1500


def compute_text_key(text: str) -> str:
    """Return a hash of `text` that ignores case, spacing, punctuation and markup. Sorting by it shuffles texts."""
    return hash_text(" ".join(WORD.findall(normalize_text(strip_markup(text).text).casefold())))


def truncate_text(text: str) -> str:
    """Return `text` without markup, cut at the last space before `MAX_SAMPLE_CHARACTERS` if it is longer."""
    plain = strip_markup(text).text
    return plain if len(plain) <= MAX_SAMPLE_CHARACTERS else plain[:MAX_SAMPLE_CHARACTERS].rsplit(" ", 1)[0]


def get_text_keys(text: str) -> list[str]:
    """Return the key of `text` and, if it is long, the key of its truncated form."""
    variants = [text, truncate_text(text)] if len(text) > MAX_SAMPLE_CHARACTERS else [text]
    return list(map(compute_text_key, variants))


def _get_duplicate_keys(texts: list[LabelledText]) -> list[str]:
    """Return a key per text, which a long text shares with its truncated form if that is in `texts` too."""
    all_keys = [get_text_keys(text.text) for text in texts]
    full_text_keys = {keys[0] for keys in all_keys}
    return [keys[-1] if keys[-1] in full_text_keys else keys[0] for keys in all_keys]


def assign_split(key: str, held_out_fraction: float) -> str:
    """Return the split of a text from its `key` alone. Dev and test each get `held_out_fraction` of all texts."""
    quantile = int(key[-6:], 16) / 16**6
    return "dev" if quantile < held_out_fraction else "test" if quantile < 2 * held_out_fraction else "train"


def hold_out_dev(texts: list[LabelledText], fraction: float) -> list[LabelledText]:
    """Return `texts` with `fraction` of the distinct training texts dev_keys to dev, unless there is a dev split."""
    if any(text.split == "dev" for text in texts):
        return texts
    keyed_texts = list(zip(_get_duplicate_keys(texts), texts, strict=True))
    keys = sorted({key for key, text in keyed_texts if text.split == "train"})
    dev_keys = set(keys[: int(len(keys) * fraction)])
    return [
        replace(text, split="dev") if text.split == "train" and key in dev_keys else text for key, text in keyed_texts
    ]


def separate_leaked_texts(texts: Iterable[LabelledText]) -> tuple[list[LabelledText], list[LabelledText]]:
    """Return the texts to keep, and those that duplicate a text of a later split, in the order train, dev, test."""
    splits_by_key: dict[str, str] = {}
    retained: list[LabelledText] = []
    leaked: list[LabelledText] = []
    sorted_texts = sorted(texts, key=lambda text: -SPLITS.index(text.split))
    for key, text in zip(_get_duplicate_keys(sorted_texts), sorted_texts, strict=True):
        (retained if splits_by_key.setdefault(key, text.split) == text.split else leaked).append(text)
    return retained, leaked
