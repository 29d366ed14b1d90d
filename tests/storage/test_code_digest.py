"""A step's code is found from the import graph, and digested without its comments."""

import pytest
from projects import ROOT

import tagscout.storage.code_digest as digests
from tagscout.storage.code_digest import PACKAGE_DIRECTORY, hash_code, list_used_files


@pytest.fixture
def write_modules(tmp_path, monkeypatch):
    monkeypatch.setattr(digests, "PACKAGE_DIRECTORY", tmp_path / "tagscout")
    digests._resolve_import.cache_clear()

    def write_files(sources):
        for name, source in sources.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(source)
        return tmp_path / "step.py"

    write_files({"tagscout/__init__.py": "lazy from tagscout.api import Api", "tagscout/api.py": ""})
    write_files({"tagscout/jobs/__init__.py": "from .cache import load", "tagscout/jobs/cache.py": ""})
    write_files({"tagscout/text.py": ""})
    yield write_files
    digests._resolve_import.cache_clear()


@pytest.mark.parametrize(
    ("source", "expected_names"),
    [
        ("from tagscout.text import split", {"text.py"}),
        ("lazy from tagscout.text import split", {"text.py"}),
        ("import tagscout.text as text", {"text.py"}),
        ("from tagscout import text", {"text.py"}),
        ("def run():\n    if True:\n        from tagscout.text import split", {"text.py"}),
        ("from tagscout.jobs import load", {"cache.py"}),
        ("from tagscout import Api", {"api.py"}),
        ("if TYPE_CHECKING:\n    from tagscout.text import Token", set()),
        ('"""\nfrom tagscout.text import split\n"""\n# import tagscout.text', set()),
    ],
)
def test_used_files_follows_each_import_form(write_modules, source, expected_names):
    script = write_modules({"step.py": source})
    assert {path.name for path in list_used_files(script)} - {"__init__.py"} == expected_names


def test_code_digest_changes_with_logic_and_data_but_not_comments(write_modules):
    module = 'LISTS = Path(__file__).parent / "lists"\ndef split(text):\n    {}return {}\n'
    script = write_modules({"step.py": "import tagscout.text", "tagscout/lists/en.txt": "a"})

    def compute_digest(docstring, value):
        return hash_code(write_modules({"tagscout/text.py": module.format(docstring, value)}))

    digest = compute_digest("", "1")
    assert compute_digest('"""Split."""\n    ', "(1)  # One.") == digest
    assert compute_digest("", "2") != digest
    write_modules({"tagscout/lists/en.txt": "b"})
    assert compute_digest("", "1") not in (digest, hash_code(script.with_name("tagscout") / "api.py"))


def test_steps_depend_only_on_code_they_use():
    files = {step: list_used_files(ROOT / f"scripts/{step}.py") for step in ("base", "extract", "postprocess")}
    assert [step for step in files if PACKAGE_DIRECTORY / "model/entity_recognizer.py" in files[step]] == [
        "base",
        "extract",
    ]
    assert [step for step in files if PACKAGE_DIRECTORY / "discover/curator.py" in files[step]] == ["postprocess"]
    assert PACKAGE_DIRECTORY / "resources/en/blocklist.txt" in files["postprocess"]
