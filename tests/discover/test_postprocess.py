from tagscout.commands import postprocess
from tagscout.inputs.catalog import Catalog
from tagscout.paths import Paths


def test_postprocess_preserves_cache_when_discover_is_disabled(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    paths = Paths("en")
    Catalog(tags=[], rejected=[]).save(paths.tables)
    paths.phrase_cache.mkdir(parents=True)
    postprocess.main("en", "unused")
    assert paths.phrase_cache.exists()
