import hashlib
import os
import subprocess
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

CONTENT = b"tag\nmuseum\n"
DESTINATION = "assets/en/catalog.csv"


@pytest.fixture
def source_directory(tmp_path):
    (tmp_path / "source").mkdir()
    (tmp_path / "source/tags.csv").write_bytes(CONTENT)
    return tmp_path / "source"


@pytest.fixture
def server_url(source_directory):
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=source_directory)) as http:
        threading.Thread(target=http.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{http.server_port}"
        http.shutdown()


def declare_asset(project, source, checksum=None):
    checksum = checksum or hashlib.md5(CONTENT).hexdigest()
    project.edit("project.yml", "assets: []", f'assets: [{{dest: {DESTINATION}, {source}, checksum: "{checksum}"}}]')


@pytest.mark.parametrize("algorithm", ["md5", "sha256"])
def test_fetch_downloads_http_asset(new_project, server_url, algorithm):
    declare_asset(new_project, f'url: "{server_url}/tags.csv"', hashlib.new(algorithm, CONTENT).hexdigest())
    assert "Read assets/en: 1 tags" in new_project.run("read")


def test_fetch_clones_git_asset(new_project, source_directory):
    for command in ("init -b main", "add .", "-c user.name=test -c user.email=test@example.com commit -m tags"):
        subprocess.run(["git", *command.split()], cwd=source_directory, check=True, capture_output=True)
    declare_asset(new_project, f'git: {{repo: "{source_directory.as_uri()}", branch: main, path: tags.csv}}')
    new_project.run("fetch")
    assert (new_project / DESTINATION).read_bytes() == CONTENT


def test_checksum_mismatch_stops_run_and_discards_download(new_project, server_url):
    declare_asset(new_project, f'url: "{server_url}/tags.csv"', "a" * 32)
    assert f"{DESTINATION}: its checksum is" in new_project.run("all", fails=True)
    assert not (new_project / DESTINATION).exists()


def test_fetch_reports_edited_asset_without_replacing_it(new_project, server_url):
    declare_asset(new_project, f'url: "{server_url}/tags.csv"')
    new_project.write(DESTINATION, "tag\nmine\n")
    assert "update the checksum" in new_project.run("fetch", fails=True)
    assert (new_project / DESTINATION).read_text() == "tag\nmine\n"


def test_download_error_has_status_but_no_token(new_project, server_url):
    declare_asset(new_project, f'url: "{server_url}/gone.csv?token=secret"')
    output = new_project.run("fetch", fails=True)
    assert "HTTP 404" in output
    assert "secret" not in output


def test_offline_encoder_error_names_files_and_usable_directory(new_project, encoder, tmp_path):
    offline_environment = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "empty")}
    command = ("scripts/encoder.py", "maker/tiny", "maker/tiny")
    output = new_project.run_python(*command, env=offline_environment, fails=True)
    assert "model.safetensors from https://huggingface.co/maker/tiny" in output
    assert str(new_project / "encoders/tiny") in output
    (new_project / "encoders").mkdir()
    (new_project / "encoders/tiny").symlink_to(encoder)
    new_project.run_python(*command, env=offline_environment)
