"""The candidates of earlier runs, which determine what is new and the acceptance rate of the top candidates."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from tagscout.paths import Paths
from tagscout.storage.files import write_json
from tagscout.storage.results import read_json

# About as many as a curator reviews in one session.
TOP_CANDIDATE_COUNT = 200


@dataclass(frozen=True, kw_only=True)
class History:
    """Saved by field name. Phrases are normalized keys, because a surface form may change between runs."""

    # Of candidates.csv. An unchanged digest means that there was no new run.
    digest: str
    found: list[str]
    # The keys that the previous run did not have. None after the first run.
    fresh: list[str] | None
    # The keys that were among the top new candidates in any run.
    top: list[str]
    # The input directory that the phrases are from. Version 0.2.0 did not record it.
    source: str | None = None


def update_history(lang: str, digest: str, keys: Sequence[str], new_keys: Sequence[str]) -> History:
    """Save and return the history after the run with `digest`. `new_keys` are in rank order. This is idempotent."""
    path = Path("corpus", lang, "history.json")
    previous = History(**saved) if (saved := read_json(path)) else None
    source_path = Paths(lang).source
    source = source_path.read_text(encoding="utf-8") if source_path.exists() else None
    if previous and previous.source not in (None, source):
        # The sample's phrases are unrelated to the user's.
        previous = None
    if previous and previous.digest == digest:
        history = replace(previous, source=source)
    else:
        history = History(
            digest=digest,
            source=source,
            found=sorted(set(keys)),
            fresh=sorted(set(keys) - set(previous.found)) if previous else None,
            top=sorted({*new_keys[:TOP_CANDIDATE_COUNT], *(previous.top if previous else ())}),
        )
    write_json(path, asdict(history))
    return history
