from pathlib import Path

from projects import format_jsonl

from tagscout.project.split import split_export


def test_split_export_writes_stated_region_to_its_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("project.yml").write_text("vars: {}")
    Path("export.jsonl").write_text(format_jsonl({"id": 1, "title": "Praia", "locale": "pt_BR"}))
    split_export(Path("export.jsonl"), langs="pt-PT,pt-BR")
    assert list(Path("assets").glob("*/*")) == [Path("assets/pt-BR/products.jsonl")]


def test_split_export_assigns_short_review_by_word_frequency_unless_ambiguous(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("project.yml").write_text("vars: {}")
    Path("reviews.csv").write_text("product_id,text\n1,Great stay!\n2,Super")
    split_export(Path("reviews.csv"), langs="en,de")
    assert Path("assets/en/reviews.jsonl").read_text() == format_jsonl({"product_id": "1", "text": "Great stay!"})
    assert "2,Super" in Path("output/unplaced.csv").read_text()
