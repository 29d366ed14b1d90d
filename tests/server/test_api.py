"""The API's responses, errors and access control."""

import importlib.util
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields
from pathlib import Path

import pytest
from fastapi.testclient import TestClient
from report_results import create_empty_project, find_saunas, make_fake_models, write_results

from tagscout.commands import serve
from tagscout.errors import InputError
from tagscout.highlight.results import Highlight, write_highlights, write_review_tags
from tagscout.inference.mentions import MENTION_FIELDS
from tagscout.paths import Paths
from tagscout.records import Opinion
from tagscout.report.document import make_report
from tagscout.server import api
from tagscout.server.app import make_app
from tagscout.server.models import ModelStore

BASE_URL = "http://127.0.0.1:8000"
TEXTS = {"texts": ["A sauna", ""]}
CHOICES = {"decisions": [{"lang": "en", "phrase": "sauna", "decision": "accept"}]}
JSON_HEADERS = {"content-type": "application/json"}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("TAGSCOUT_TOKEN", raising=False)
    create_empty_project("en")


def create_client(token="", base_url=BASE_URL, **models):
    return TestClient(make_app({"en": make_fake_models(**models)}, token), base_url)


def test_interests_returns_one_list_per_text():
    first, second = create_client().post("/api/en/interests", json=TEXTS).json()["results"]
    assert ([(item["start"], item["end"], item["text"]) for item in first], second) == ([(2, 7, "sauna")], [])


def test_disabled_job_returns_409_with_instructions():
    client = create_client()
    assert client.get("/api/languages").json() == {"en": ["interests"]}
    response = client.post("/api/en/opinions", json=TEXTS)
    assert (response.status_code, response.json()) == (409, {"detail": "Add reviews.csv to turn this on."})


def test_project_without_results_is_served_with_all_jobs_disabled():
    client = TestClient(make_app(ModelStore()), BASE_URL)
    assert client.get("/api/languages").json() == {"en": []}
    assert "spacy project run all" in client.post("/api/en/tags", json={"title": "Spa"}).json()["detail"]


def test_highlights_and_review_tags_are_read_from_outputs():
    def make_highlight(phrase, category):
        counts = {"count": 2, "positive": 2, "negative": 0}
        return Highlight(
            phrase=phrase, polarity="positive", category=category, score=1, aspect=None, quotes=[], **counts
        )

    write_highlights(
        Paths("en").highlights, [("a/007", [make_highlight("kind", "staff"), make_highlight("tasty", "food")])]
    )
    write_review_tags(Paths("en").review_tags, [])
    client = TestClient(make_app(ModelStore()), BASE_URL)
    highlights = client.get("/api/en/highlights", params={"product_id": "a/007", "prefer": "food"}).json()["highlights"]
    assert [item["phrase"] for item in highlights] == ["tasty", "kind"]
    review_tags = client.post("/api/en/review-tags", json={"product_id": "a/007", "most": 1}).json()["tags"]
    assert [item["phrase"] for item in review_tags] == ["kind"]


def test_response_schemas_match_prediction_fields():
    assert set(api.Mention.model_fields) <= set(MENTION_FIELDS)
    assert set(api.TextOpinion.model_fields) == {item.name for item in fields(Opinion)} - {"review_id", "product_id"}


def test_openapi_lists_every_route_and_docs_work_offline():
    client = create_client()
    routes = {"interests", "opinions", "tags", "highlights", "review-tags", "choices", "languages", "health"}
    assert {path.rpartition("/")[2] for path in client.get("/openapi.json").json()["paths"]} == routes
    assert "https://" not in client.get("/docs").text


@pytest.mark.parametrize(
    ("path", "body", "status", "expected_detail"),
    [
        ("en/interests", '{"texts": ["a"', 422, "JSON"),
        ("en/interests", '{"text": "a"}', 422, "texts: Field required"),
        ("en/interests", '{"texts": [1]}', 422, "texts #1"),
        ("en/interests", '{"texts": ["\\ud800"]}', 422, "unicode"),
        ("en/interests", '{"texts": [' + '"a",' * 100 + '"a"]}', 422, "at most 100 items"),
        ("en/interests", f'{{"texts": ["{"a" * 30_000}", "{"a" * 30_000}"]}}', 422, "50,000 characters"),
        ("en/interests", f'{{"texts": ["{"a" * 1_000_000}"]}}', 413, "1,000,000 bytes"),
        ("en/interests", "[" * 100_000, 400, "parsing"),
        ("en/tags", '{"title": " "}', 422, "title or a description"),
        ("it/interests", '{"texts": []}', 404, "The languages are en"),
        ("choices", '{"decisions": [{"lang": "en", "phrase": " ", "decision": "accept"}]}', 422, "empty"),
        ("choices", '{"decisions": [{"lang": "it", "phrase": "a", "decision": "accept"}]}', 409, "no directory"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_invalid_request_returns_status_and_reason(path, body, status, expected_detail):
    response = create_client().post(f"/api/{path}", content=body, headers=JSON_HEADERS)
    assert (response.status_code, expected_detail in response.json()["detail"]) == (status, True), response.text
    assert len(response.content) < 1000


def test_body_without_content_length_is_limited():
    response = create_client().post("/api/en/interests", content=iter([b" " * 600_000] * 2), headers=JSON_HEADERS)
    assert response.status_code == 413


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "https://other.example"},
        {"origin": "null"},
        {"origin": "http://127.0.0.1:3000"},
        {"sec-fetch-site": "cross-site"},
        {"sec-fetch-site": "same-site"},
        {"host": "other.example:8000", "origin": "http://other.example:8000", "sec-fetch-site": "same-origin"},
    ],
)
def test_cross_site_requests_are_rejected(headers):
    client = create_client()
    responses = [client.get(path, headers=headers) for path in ("/", "/api/en/choices")]
    responses += [client.post("/api/choices", json=CHOICES, headers=headers)]
    assert [response.status_code for response in responses] == [403] * 3
    assert not Path("assets/en/decisions.csv").exists()


def test_proxied_request_is_rejected_without_token():
    assert create_client().get("/api/en/choices", headers={"x-forwarded-for": "192.0.2.1"}).status_code == 403


def test_form_post_is_rejected_and_same_origin_json_is_accepted():
    client = create_client()
    assert client.post("/api/choices", data={"decisions": "x"}).status_code == 415
    assert client.post("/api/choices", json=CHOICES, headers={"origin": BASE_URL}).json()["added"] == 1


def test_cross_site_link_is_allowed_and_iframe_is_rejected():
    write_results()
    make_report()
    client = create_client()
    response = client.get("/", headers={"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"})
    assert ("cavern tour" in response.text, response.headers["x-frame-options"]) == (True, "DENY")
    assert client.get("/", headers={"sec-fetch-site": "cross-site", "sec-fetch-dest": "iframe"}).status_code == 403


def test_token_is_required_except_for_health_check():
    client = create_client("s3cret", "https://tags.example")
    assert client.get("/health").json() == {"status": "ok"}
    for path in ("/", "/docs", "/openapi.json", "/api/en/choices"):
        assert client.get(path).status_code == 401
    for header in ("Bearer wrong", "Bearer", "Basic ?", "s3cret"):
        assert client.post("/api/choices", json=CHOICES, headers={"authorization": header}).status_code == 401
    assert client.get("/api/languages", headers={"authorization": "Bearer s3cret"}).status_code == 200
    assert client.get("/api/languages", auth=("anyone", "s3cret")).status_code == 200
    # A browser adds the password to another website's requests too.
    assert client.get("/api/languages", auth=("", "s3cret"), headers={"origin": "https://a.example"}).status_code == 403


def test_concurrent_requests_run_in_one_model_thread():
    threads = set()

    def record_thread(texts):
        threads.add(threading.get_ident())
        return find_saunas(texts)

    def request_offset(space_count):
        response = client.post("/api/en/interests", json={"texts": [" " * space_count + "sauna"]})
        return response.json()["results"][0][0]["start"]

    with create_client(interests=record_thread) as client, ThreadPoolExecutor(16) as pool:
        assert list(pool.map(request_offset, range(48))) == list(range(48))
    assert len(threads) == 1


def test_non_loopback_host_requires_token():
    with pytest.raises(InputError, match="export TAGSCOUT_TOKEN"):
        serve.main(host="0.0.0.0", langs="none")


def test_port_in_use_and_unknown_language_raise_input_error():
    with socket.create_server(("127.0.0.1", 0)) as listener, pytest.raises(InputError, match=r"--vars\.port"):
        serve.main(port=listener.getsockname()[1])
    with pytest.raises(InputError, match="The languages are en"):
        serve.main(langs="it")


def test_missing_server_packages_error_names_extra(monkeypatch):
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"pip install '\.\[server\]'"):
        serve.main()
