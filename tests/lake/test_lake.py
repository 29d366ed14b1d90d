import io
import json
import os
import shutil
import sys
import tarfile
import uuid
from pathlib import Path

import duckdb
import fsspec
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pytest
from moto.server import ThreadedMotoServer
from projects import ROOT, Project, format_jsonl

from benchmarks.cluster import find_free_port
from tagscout.errors import InputError
from tagscout.inputs.columns import CATALOG, format_header_line
from tagscout.lake.mirror import mirror_inputs
from tagscout.lake.publish import publish_languages
from tagscout.lake.runs import create_run_id
from tagscout.project.assets import fetch_assets
from tagscout.project.lock import record_run
from tagscout.project.steps import DAILY_WORKFLOW, load_steps
from tagscout.project.variables import load_variables
from tagscout.storage.csv_files import write_csv
from tagscout.storage.files import write_text
from tagscout.storage.remote import Remote
from tagscout.storage.urls import redact_url

SECRET = "dummy-secret-key"
QUOTE = {"review_id": "r1", "start": 0, "end": 10, "text": "Great soup", "polarity": "negative"}
HIGHLIGHT = {"phrase": "soup", "polarity": "positive", "category": "food", "score": 0.5, "count": 2, "quotes": [QUOTE]}


class SimulatedKill(BaseException):
    pass


@pytest.fixture(scope="module")
def endpoint():
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    yield f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    server.stop()


@pytest.fixture
def bucket(endpoint, monkeypatch, tmp_path):
    settings = {"ENDPOINT_URL": endpoint, "ENDPOINT_URL_S3": endpoint, "EC2_METADATA_DISABLED": "true"}
    settings |= {"ACCESS_KEY_ID": "dummy", "SECRET_ACCESS_KEY": SECRET, "DEFAULT_REGION": "us-east-1"}
    settings |= dict.fromkeys(("CONFIG_FILE", "SHARED_CREDENTIALS_FILE"), str(tmp_path / "none"))
    for name, value in (settings | {"MAX_ATTEMPTS": "1"}).items():
        monkeypatch.setenv(f"AWS_{name}", value)
    monkeypatch.delenv("AWS_PROFILE", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("s3fs.S3FileSystem.retries", 1)
    fsspec.filesystem("s3", skip_instance_cache=True).mkdir(name := uuid.uuid4().hex)
    return f"s3://{name}"


class LakeClient:
    """Reads and writes the lake through fsspec, independently of `Remote`."""

    def __init__(self, url):
        self.url = url
        self.fs, self.root = fsspec.url_to_fs(url, use_listings_cache=False, skip_instance_cache=True)

    def write_files(self, files):
        for name, text in files.items():
            if "://" not in self.url:
                Path(self.root, name).parent.mkdir(parents=True, exist_ok=True)
            self.fs.pipe_file(f"{self.root}/{name}", text.encode())

    def remove_file(self, name):
        self.fs.rm_file(f"{self.root}/{name}")

    def list_paths(self):
        return [path.removeprefix(f"{self.root}/") for path in self.fs.find(self.root)]

    def load_latest_manifest(self, lang="en"):
        return json.loads(self.fs.cat_file(f"{self.root}/_latest/{lang}.json"))

    def read_rows(self, table, **filters):
        rows = ds.dataset(f"{self.root}/{table}", filesystem=self.fs, partitioning="hive").to_table().to_pylist()
        return [row for row in rows if filters.items() <= row.items()]


@pytest.fixture
def project(tmp_path, monkeypatch):
    (tmp_path / "project").mkdir()
    shutil.copy(ROOT / "project.yml", tmp_path / "project")
    (tmp_path / "project/scripts").symlink_to(ROOT / "scripts")
    monkeypatch.chdir(tmp_path / "project")
    return Project(tmp_path / "project")


@pytest.fixture
def lake(project, tmp_path):
    return LakeClient(str(tmp_path / "lake"))


@pytest.fixture
def s3_lake(project, bucket):
    return LakeClient(f"{bucket}/tags")


@pytest.fixture(params=["lake", "s3_lake"])
def any_lake(request):
    return request.getfixturevalue(request.param)


def read_assets():
    files = [path for path in Path("assets").rglob("*") if path.is_file() and path.name != ".lake.json"]
    return {path.relative_to("assets").as_posix(): path.read_text() for path in files}


def disconnect_endpoint(monkeypatch):
    for name in ("AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_S3"):
        monkeypatch.setenv(name, f"http://127.0.0.1:{find_free_port()}")


def write_results(lang="en", pairs=(("007", "Food"),), assets_directory="assets", text_count=0):
    """Write the outputs and step records of a successful run of `lang`."""
    output = Path("output", lang)
    write_text(Path(assets_directory, lang, "texts.csv"), "abc")
    write_text(Path("training", lang, "interests/model.digest"), "abc")
    for source in ("products", "reviews", "texts"):
        Path("corpus", lang, "tables").mkdir(parents=True, exist_ok=True)
        columns = dict.fromkeys(
            ("doc_id", "product_id", "field", "text", "date"), pa.array(["text"] * text_count, pa.string())
        )
        pq.write_table(pa.table(columns), Path("corpus", lang, "tables", f"{source}.parquet"))
    rows = [(product, tag, "", 0.75, "a reason,\non two lines") for product, tag in pairs]
    write_csv(output / "product_tags.csv", ("product_id", "tag", "tag_id", "score", "reason"), rows)
    write_csv(output / "catalog.csv", ("id", "tag", "lang", "score"), [("01", "=Food", "mine", "high")])
    write_csv(output / "review_tags.csv", ("phrase", "count"), [])
    write_text(output / "highlights.jsonl", format_jsonl({"product_id": "007", "highlights": [HIGHLIGHT]}))
    pq.write_table(pa.table({"phrase": ["soup", "tour"]}), output / "mentions.parquet")
    # With a value that is not project.yml's.
    for step in load_steps(DAILY_WORKFLOW, load_variables().values | {"lang": lang, "half_life_days": "30"}):
        if step.lang:
            with record_run(step):
                pass


def publish_results(lake, *langs, after_run=True, **options):
    publish_languages(lake.url, list(langs or ["en"]), after_run=after_run, **options)


def test_mirror_fetches_changed_files_and_deletes_removed_ones(any_lake):
    any_lake.write_files(
        {"en/catalog.csv": "one", "en/reviews/[1].csv": "a", "en/reviews/2.csv": "b", "de/texts.csv": "c"}
    )
    mirror_inputs(any_lake.url)
    inode = Path("assets/en/reviews/[1].csv").stat().st_ino
    any_lake.write_files({"en/catalog.csv": "two", "en/reviews/3.csv": "d"})
    any_lake.remove_file("en/reviews/2.csv")
    any_lake.remove_file("de/texts.csv")
    mirror_inputs(any_lake.url)
    assert read_assets() == {"en/catalog.csv": "two", "en/reviews/[1].csv": "a", "en/reviews/3.csv": "d"}
    assert Path("assets/en/reviews/[1].csv").stat().st_ino == inode
    assert not Path("assets/de").exists()


def test_mirror_preserves_local_files_and_edits(project, lake, caplog):
    project.write("assets/en/catalog.csv", "mine")
    project.write("assets/en/blocklist.txt", "only here")
    lake.write_files({"en/catalog.csv": "theirs", "en/decisions.csv": "old", "en/tag_checks.csv": "old"})
    mirror_inputs(lake.url)
    project.write("assets/en/decisions.csv", "old, and mine")
    project.write("assets/en/tag_checks.csv", "old, and mine")
    lake.write_files({"en/decisions.csv": "old, and theirs"})
    lake.remove_file("en/tag_checks.csv")
    lake.remove_file("en/catalog.csv")
    mirror_inputs(lake.url)
    local_files = {"en/catalog.csv": "mine", "en/blocklist.txt": "only here"}
    assert read_assets() == local_files | dict.fromkeys(("en/decisions.csv", "en/tag_checks.csv"), "old, and mine")
    assert "assets/en/decisions.csv was created or edited locally" in caplog.text
    Path("assets/en/decisions.csv").unlink()
    mirror_inputs(lake.url)
    assert read_assets()["en/decisions.csv"] == "old, and theirs"


def test_mirror_fetches_only_language_directories_and_replaces_scaffolds(project, s3_lake, caplog):
    project.write("assets/en/catalog.csv", format_header_line(CATALOG).decode())
    ignored_paths = (
        "en/reviews/_SUCCESS",
        "en/.crc",
        "en/reviews/",
        "starter/en/a.jsonl",
        "english/texts.csv",
        "notes.txt",
    )
    s3_lake.write_files({"en/catalog.csv": "tags"} | dict.fromkeys(ignored_paths, ""))
    mirror_inputs(s3_lake.url)
    assert read_assets() == {"en/catalog.csv": "tags"}
    assert "not language codes: english, starter" in caplog.text


def test_mirror_keeps_inputs_if_lake_is_unreachable_or_empty(s3_lake, monkeypatch):
    s3_lake.write_files({"en/texts.csv": "a", "notes.txt": ""})
    mirror_inputs(s3_lake.url)
    s3_lake.remove_file("en/texts.csv")
    with pytest.raises(InputError, match="has no language directory"):
        mirror_inputs(s3_lake.url)
    disconnect_endpoint(monkeypatch)
    with pytest.raises(InputError, match=f"{s3_lake.url} cannot be reached"):
        mirror_inputs(s3_lake.url)
    assert read_assets() == {"en/texts.csv": "a"}


def test_mirror_recovers_from_kill_during_install(lake, monkeypatch):
    lake.write_files({"en/a.csv": "1", "en/b.csv": "1"})
    mirror_inputs(lake.url)
    lake.write_files({"en/a.csv": "22", "en/b.csv": "22"})
    replace = Path.replace

    def replace_or_kill(source, target):
        if target.name == "b.csv":
            raise SimulatedKill
        replace(source, target)

    with monkeypatch.context() as patch, pytest.raises(SimulatedKill):
        patch.setattr(Path, "replace", replace_or_kill)
        mirror_inputs(lake.url)
    lake.write_files({"en/a.csv": "333", "en/b.csv": "333"})
    mirror_inputs(lake.url)
    assert read_assets() == {"en/a.csv": "333", "en/b.csv": "333"}


def test_fetch_assets_downloads_file_or_directory_from_fsspec_url(project, s3_lake):
    s3_lake.write_files({"tags.csv": "tags", "daily/1.csv": "one", "daily/more/2.csv": "two"})
    sources = {"en/catalog.csv": "tags.csv", "en/reviews": "daily"}
    declarations = [{"dest": f"assets/{dest}", "url": f"{s3_lake.url}/{name}"} for dest, name in sources.items()]
    project.edit("project.yml", "assets: []", f"assets: {json.dumps(declarations)}")
    fetch_assets()
    assert read_assets() == {"en/catalog.csv": "tags", "en/reviews/1.csv": "one", "en/reviews/more/2.csv": "two"}


def test_publish_writes_typed_tables_and_manifest(any_lake):
    write_results()
    publish_results(any_lake)
    manifest = any_lake.load_latest_manifest()
    partition = {"lang": "en", "run": manifest["run"]}
    pair = {"product_id": "007", "tag": "Food", "tag_id": None}
    assert any_lake.read_rows("product_tags") == [
        pair | {"score": 0.75, "reason": "a reason,\non two lines"} | partition
    ]
    assert any_lake.read_rows("catalog") == [
        {"id": "01", "tag": "=Food", "catalog_lang": "mine", "score": "high"} | partition
    ]
    assert any_lake.read_rows("highlights", product_id="007", rank=1, **HIGHLIGHT)
    counts = dict.fromkeys(("catalog", "product_tags", "highlights", "product_tag_changes"), 1)
    assert {name: table["rows"] for name, table in manifest["tables"].items()} == counts | {
        "mentions": 2,
        "review_tags": 0,
    }
    sha256_of_abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
    assert (manifest["inputs"], manifest["models"]) == ({"texts.csv": sha256_of_abc}, {"interests": sha256_of_abc})
    assert json.loads(any_lake.read_rows("runs", **partition)[0]["manifest"]) == manifest
    assert not [name for name in any_lake.list_paths() if name.startswith("_staging")]


def test_publish_lists_tag_changes_and_skips_unchanged_outputs(any_lake):
    write_results(pairs=[("1", "Food"), ("2", "Food")])
    publish_results(any_lake)
    first, files = any_lake.load_latest_manifest()["run"], any_lake.list_paths()
    publish_results(any_lake)
    assert any_lake.list_paths() == files
    write_results(pairs=[("2", "Food"), ("2", "Wine"), ("3", "Food")])
    publish_results(any_lake)
    second = any_lake.load_latest_manifest()
    changes = any_lake.read_rows("product_tag_changes", run=second["run"])
    actual = [(row["product_id"], row["tag"], row["change"]) for row in changes]
    assert actual == [("1", "Food", "removed"), ("2", "Wine", "added"), ("3", "Food", "added")]
    assert (second["previous"], second["product_tags"]) == (first, {"added": 2, "removed": 1})


def test_publish_skips_outdated_language_and_continues(project, lake):
    for lang in ("en", "de"):
        write_results(lang)
    publish_results(lake, "en", "de")
    first = lake.load_latest_manifest("de")
    for lang in ("en", "de"):
        write_results(lang, pairs=[("8", "Wine")])
    project.write("training/de/interests/model.digest", "a newer model, with which extract failed")
    with pytest.raises(InputError, match="de is not published"):
        publish_results(lake, "en", "de")
    assert lake.load_latest_manifest("de") == first
    assert lake.load_latest_manifest("en")["run"] > first["run"]


def test_standalone_publish_refuses_results_older_than_inputs(project, lake):
    write_results()
    project.write("assets/en/reviews.csv", "new")
    with pytest.raises(InputError, match=r"en is not published: .*assets/en/reviews\.csv is new"):
        publish_results(lake, after_run=False)
    assert not lake.list_paths()


def test_publish_refuses_sample_over_user_run(lake):
    write_results(assets_directory="assets/sample")
    publish_results(lake)
    write_results(pairs=[("8", "Wine")])
    publish_results(lake)
    user_manifest = lake.load_latest_manifest()
    # As in a fresh clone whose inputs have not arrived.
    for directory in ("assets/en", "corpus", "training", "output"):
        shutil.rmtree(directory)
    write_results(assets_directory="assets/sample")
    with pytest.raises(InputError, match="these results are from the sample"):
        publish_results(lake, allow_shrink=True)
    assert lake.load_latest_manifest() == user_manifest


def test_publish_refuses_collapse_since_last_run_until_confirmed(lake):
    write_results(text_count=30)
    publish_results(lake)
    first_manifest = lake.load_latest_manifest()
    write_results(pairs=[], text_count=2)
    with pytest.raises(InputError, match="reviews went from 30 to 2 rows"):
        publish_results(lake)
    assert lake.load_latest_manifest() == first_manifest
    publish_results(lake, allow_shrink=True)
    assert lake.load_latest_manifest()["product_tags"] == {"added": 0, "removed": 1}


def test_push_to_s3_carries_results_and_no_assets(new_project, bucket):
    new_project.write("assets/en/reviews.csv", "product_id,text,email\n1,Fine,unread@example.com")
    new_project.run("read")
    new_project.run_python("-m", "weasel", "push", f"{bucket}/remote")
    remote, members = LakeClient(bucket), set()
    for name in remote.list_paths():
        with tarfile.open(fileobj=io.BytesIO(remote.fs.cat_file(f"{remote.root}/{name}"))) as archive:
            members.update(map(os.path.normpath, archive.getnames()))
    assert "corpus/en/tables/reviews.parquet" in members
    assert {Path(member).parts[0] for member in members} == {"corpus", "training", "metrics", "output"}


def assert_visible_runs_complete(lake):
    """Assert that each visible table is complete, and that each listed run has all its tables. Return the run ids."""
    actual = duckdb.sql(f"SELECT run, count(*) FROM '{lake.root}/product_tags/*/*/*.parquet' GROUP BY run").fetchall()
    assert {count for _, count in actual} == {2}
    for manifest in [lake.load_latest_manifest(), *(json.loads(row["manifest"]) for row in lake.read_rows("runs"))]:
        for table in manifest["tables"].values():
            assert pq.read_metadata(f"{lake.root}/{table['path']}").num_rows == table["rows"]
    return {path.parent.name.removeprefix("run=") for path in Path(lake.root).rglob("*.parquet")}


def test_publish_is_atomic_and_recovers_from_kill_at_any_call(lake, monkeypatch):
    monkeypatch.setattr("tagscout.lake.publish.find_outdated_reason", lambda lang, check_inputs: None)
    write_results(pairs=[("1", "Food"), ("2", "Food")])
    publish_results(lake)
    write_results(pairs=[("2", "Food"), ("3", "Food")])
    shutil.copytree(lake.root, snapshot := f"{lake.root}-before")
    original_methods, calls, fatal_call_number = (
        {"upload_file": Remote.upload_file, "move_file": Remote.move_file},
        [],
        0,
    )

    def patch_method(name):
        def call_or_kill(remote, source, path):
            calls.append(name)
            if len(calls) == fatal_call_number:
                if name == "upload_file":
                    lake.write_files({path: "half a file"})
                raise SimulatedKill
            original_methods[name](remote, source, path)

        return call_or_kill

    for name in original_methods:
        monkeypatch.setattr(Remote, name, patch_method(name))
    publish_results(lake)
    for fatal_call_number in range(1, len(calls) + 1):  # noqa: B007
        shutil.rmtree(lake.root)
        shutil.copytree(snapshot, lake.root)
        calls.clear()
        with pytest.raises(SimulatedKill):
            publish_results(lake)
        visible_runs = assert_visible_runs_complete(lake)
        publish_results(lake)
        assert visible_runs <= assert_visible_runs_complete(lake) == {row["run"] for row in lake.read_rows("runs")}
        assert [row["change"] for row in lake.read_rows("product_tag_changes")] == [
            "added",
            "added",
            "removed",
            "added",
        ]
        assert not [name for name in lake.list_paths() if name.startswith("_staging")]


def test_publish_reports_unreachable_lake_or_missing_bucket(s3_lake, bucket, monkeypatch):
    write_results()
    with pytest.raises(InputError, match="that its bucket exists"):
        publish_languages(f"{bucket}-typo/tags", ["en"], after_run=True)
    assert not s3_lake.fs.exists(f"{bucket}-typo")
    disconnect_endpoint(monkeypatch)
    with pytest.raises(InputError, match="cannot be reached"):
        publish_results(s3_lake)


def test_publish_reports_corrupt_pointer_or_deleted_run(lake):
    write_results()
    publish_results(lake)
    write_results(pairs=[("8", "Wine")])
    lake.remove_file(lake.load_latest_manifest()["tables"]["product_tags"]["path"])
    with pytest.raises(InputError, match=r"is missing.*delete _latest/en\.json"):
        publish_results(lake)
    for text, message in (("{", "is not a manifest"), ('{"format": 2}', "written in format 2")):
        lake.write_files({"_latest/en.json": text})
        with pytest.raises(InputError, match=message):
            publish_results(lake)


def test_run_id_sorts_after_future_dated_run():
    assert create_run_id(["20200101T000000Z", "29991231T235959Z"]) == "30000101T000000Z"


def test_remote_names_missing_package(monkeypatch):
    monkeypatch.setitem(sys.modules, "s3fs", None)
    monkeypatch.setattr(sys.modules["fsspec.registry"], "_registry", {})
    monkeypatch.setattr(sys.modules["fsspec.registry"], "registry", {})
    with pytest.raises(InputError, match='pip install "s3fs"'):
        Remote("s3://bucket")


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("s3://key:se/cr@et#@bucket/tags", "s3://bucket/tags"),
        ("https://host/tags.csv?sig=secret", "https://host/tags.csv"),
        ("https://host/tags.csv?user=a@b&token=secret", "https://..."),
        ("zip://*.csv::sftp://me:secret@host/a.zip", "zip://host/a.zip"),
    ],
)
def test_redact_url_removes_credentials(url, expected):
    assert redact_url(url) == expected


def test_update_mirrors_and_publishes_without_leaking_credentials(trained_project, bucket):
    lake = LakeClient(bucket)
    lake.write_files({"in/en/texts/new.txt": "We joined a wine tasting."})
    for path in (trained_project / "assets/en").glob("texts.*"):
        path.unlink()
    urls = ("--vars.lake_inputs", f"{bucket}/in", f"--vars.lake_outputs={bucket}/out")
    output = trained_project.run("update", "--vars.langs", "en", *urls)
    published = LakeClient(f"{bucket}/out")
    mentions = trained_project.read_table("output/en/mentions.parquet")
    assert "new.txt" in {row["doc_id"] for row in mentions}
    assert published.read_rows("mentions") == [
        row | {"lang": "en", "run": published.load_latest_manifest()["run"]} for row in mentions
    ]
    assert len(published.read_rows("candidates")) == len(trained_project.read_candidates())
    output += trained_project.run("publish", "--vars.lake_outputs", f"s3://dummy:{SECRET}@bucket/out", fails=True)
    written_paths = [
        trained_project / "project.lock",
        *(trained_project / "training/steps").iterdir(),
        *(trained_project / "logs").iterdir(),
        trained_project / "assets/.lake.json",
    ]
    assert SECRET not in output + json.dumps(published.load_latest_manifest()) + "".join(
        path.read_text() for path in written_paths
    )
