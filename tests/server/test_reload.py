"""A running server follows the files that a run replaces."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import spacy
from fastapi.testclient import TestClient
from report_results import CANDIDATES, create_empty_project, write_candidates

from tagscout.highlight.results import Highlight, write_highlights, write_review_tags
from tagscout.paths import SAMPLE, Paths
from tagscout.report.document import make_report
from tagscout.server.app import make_app
from tagscout.server.models import ModelStore, ReloadingModel
from tagscout.storage.files import write_atomically, write_json, write_text
from tagscout.storage.hashing import format_file_digests
from tagscout.tag.scorer import UNUSED_MARKER, TagScorer
from tagscout.tag.tagger import ProductTagger

PATHS = Paths("en")


@pytest.fixture
def client(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    create_empty_project("en")
    with TestClient(make_app(ModelStore()), "http://127.0.0.1:8000") as client:
        yield client


def save_pipeline(phrase):
    nlp = spacy.blank("xx")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "INTEREST", "pattern": phrase}])
    with write_atomically(PATHS.model) as directory:
        nlp.to_disk(directory)
    write_text(PATHS.model_digest, format_file_digests(PATHS.model))


def save_highlights(*phrases):
    fields = {"polarity": "positive", "category": None, "score": 1, "count": 1, "positive": 1, "negative": 0}
    highlights = [Highlight(phrase=phrase, aspect=None, quotes=[], **fields) for phrase in phrases]
    write_highlights(PATHS.highlights, [("1", highlights)] if phrases else [])
    write_review_tags(PATHS.review_tags, [])


def request_interests(client):
    response = client.post("/api/en/interests", json={"texts": ["sauna or pool"]})
    return [row["text"] for row in response.json()["results"][0]] if response.is_success else response.status_code


def request_highlights(client):
    response = client.get("/api/en/highlights", params={"product_id": "1"})
    return [row["phrase"] for row in response.json()["highlights"]] if response.is_success else response.status_code


def test_highlights_follow_results_that_appear_change_and_go(client):
    assert request_highlights(client) == 409
    save_highlights("kind host")
    assert request_highlights(client) == ["kind host"]
    save_highlights()
    assert request_highlights(client) == []
    PATHS.highlights.unlink()
    assert request_highlights(client) == 409


def test_pipeline_is_reloaded_and_is_not_served_with_an_empty_digest(client):
    save_pipeline("sauna")
    assert request_interests(client) == ["sauna"]
    save_pipeline("pool")
    assert request_interests(client) == ["pool"]
    write_text(PATHS.model_digest, "")
    assert request_interests(client) == 409


def test_tag_model_is_reloaded_and_is_not_served_when_marked_unused(client, monkeypatch):
    store = ModelStore()
    with monkeypatch.context() as patch:
        patch.setattr(TagScorer, "load", lambda directory: (directory / "name").read_text())
        patch.setattr(ProductTagger, "__init__", lambda self, scorer: setattr(self, "scorer", scorer))
        for name in ("first", "second"):
            with write_atomically(PATHS.tag_model) as directory:
                write_text(directory / "name", name)
                write_text(directory / "tags.json", "{}")
            assert store["en"].tags.scorer == name
    write_text(PATHS.tag_model / UNUSED_MARKER, "")
    assert "Add products" in str(store["en"].tags)


def test_languages_follow_input_directories(client):
    assert client.get("/api/languages").json() == {"en": []}
    create_empty_project("de")
    assert (list(client.get("/api/languages").json()), list(ModelStore(["en"]))) == (["de", "en"], ["en"])
    shutil.rmtree("assets/en")
    assert request_highlights(client) == 404


def replace_user_directory_with_sample():
    SAMPLE.mkdir()
    Path("assets/en").rename(SAMPLE / "en")


@pytest.mark.parametrize(
    ("table_source", "model_source"),
    [("assets/sample/en", "assets/sample/en"), ("assets/sample/en", None), ("assets/en", "assets/sample/en")],
)
def test_sample_models_are_not_served_for_user_directory(client, table_source, model_source):
    replace_user_directory_with_sample()
    save_pipeline("sauna")
    save_highlights("kind host")
    write_text(PATHS.source, "assets/sample/en")
    write_json(PATHS.variables, {"sources": {"tag": model_source}} if model_source else {})
    assert (request_interests(client), request_highlights(client)) == (["sauna"], ["kind host"])

    create_empty_project("en")
    write_text(PATHS.source, table_source)
    assert (request_interests(client), request_highlights(client)) == (409, 409)
    assert client.get("/api/languages").json() == {"en": []}
    detail = client.post("/api/en/tags", json={"title": "Spa"}).json()["detail"]
    assert "from the sample" in detail and "spacy project run all" in detail

    write_text(PATHS.source, "assets/en")
    write_json(PATHS.variables, {"sources": {"train": "assets/en", "tag": "assets/en"}})
    save_pipeline("pool")
    assert request_interests(client) == ["pool"]


def test_sample_page_is_not_served_for_user_directory(client):
    write_candidates(CANDIDATES)
    replace_user_directory_with_sample()
    make_report()
    assert client.get("/").status_code == 200
    create_empty_project("en")
    response = client.get("/")
    assert (response.status_code, "spacy project run all" in response.json()["detail"]) == (409, True)
    make_report()
    assert client.get("/").status_code == 200


def test_no_request_fails_while_files_are_replaced(client):
    save_pipeline("sauna")
    assert request_interests(client) == ["sauna"]
    with ThreadPoolExecutor(1) as executor:
        writing = executor.submit(lambda: [save_pipeline(phrase) for phrase in ["sauna", "pool"] * 8])
        while not writing.done():
            assert request_interests(client) in (["sauna"], ["pool"])
        writing.result()
    assert request_interests(client) == ["pool"]


def test_unchanged_files_are_loaded_once_and_a_change_during_the_load_is_retried(tmp_path):
    path, loaded_texts = Path(tmp_path, "model"), []
    write_text(path, "old")

    def load_model():
        loaded_texts.append(path.read_text())
        write_text(path, "new")
        return loaded_texts[-1]

    model = ReloadingModel(load_model, path)
    assert ([model.get_model(), model.get_model()], loaded_texts) == (["new", "new"], ["old", "new"])
