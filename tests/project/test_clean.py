from pathlib import Path

from tagscout.paths import Paths, PathTemplate
from tagscout.project.clean import iter_unused_paths
from tagscout.storage.files import write_text


def test_iter_unused_paths_lists_every_cache_of_disabled_jobs_only(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    paths = Paths("en")
    write_text(Path("assets/en/catalog.csv"), "tag\nspa\n")
    for path in (paths.mentions_digest, paths.opinions_digest):
        write_text(path, "off")
    all_paths = [getattr(paths, name) for name, value in vars(Paths).items() if isinstance(value, PathTemplate)]
    caches = {path for path in all_paths if path.parent == paths.cache}
    assert set(iter_unused_paths()) == caches | {paths.tag_model}
    for path in (paths.mentions, paths.product_tags):
        write_text(path, "")
    assert set(iter_unused_paths()) == {paths.opinion_cache, paths.review_word_cache}
