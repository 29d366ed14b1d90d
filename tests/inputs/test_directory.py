from pathlib import Path

import pytest

from tagscout.errors import InputError
from tagscout.inputs.directory import open_input_directory
from tagscout.inputs.tables import read_language


@pytest.mark.parametrize(("name", "code"), [("english", "en"), ("Deutsch", "de"), ("FR", "fr"), ("jp", "ja")])
def test_invalid_language_directory_error_suggests_code(write_inputs, name, code):
    with pytest.raises(InputError, match=f"Use '{code}'"):
        open_input_directory(write_inputs({}, name), {})


def test_warning_limit_applies_to_each_file(tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    Path("project.yml").write_text("vars: {}")
    Path("assets/en/products").mkdir(parents=True)
    for name in ("export, a", "export, b"):
        rows = "".join(f"{name[-1]}{index},\n" for index in range(12))
        Path(f"assets/en/products/{name}.csv").write_text(f"id,title\n{rows}")
    read_language("en")
    assert (caplog.text.count("a.csv, row"), caplog.text.count("b.csv, row")) == (10, 10)
    assert caplog.text.count("and 2 more") == 2
