import re
from pathlib import Path

import pytest

from tagscout.errors import InputError
from tagscout.inputs.tables import read_language
from tagscout.paths import Paths
from tagscout.project.scaffold import list_language_limitations
from tagscout.resources import VAGUE, Resources
from tagscout.resources.schemas import Lexicon
from tagscout.text.negation import NegationDetector


@pytest.fixture
def read_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("project.yml").write_text("vars: {}\n")

    def write_and_read(lang, files):
        for name, text in files.items():
            path = Path("assets", lang, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        read_language(lang)
        return Resources.from_tables(lang, Paths(lang).tables)

    return write_and_read


def test_extensions_apply_to_language_without_bundled_files(read_files, caplog):
    files = {
        "vague.txt": "# Comment\n  paikka \n",
        "negation.toml": "before = ['ilman']",
        "lexicon.toml": 'positive_verdicts = ["Hyvä"]',
    }
    resources = read_files("fi", files)
    assert resources.load(VAGUE) == ["paikka"]
    assert NegationDetector(resources).is_negated("Ilman saunaa", 6, 12)
    assert not NegationDetector(Resources("fi")).is_negated("Ilman saunaa", 6, 12)
    assert Lexicon.from_resources(resources).positive_verdicts == {"hyvä"}
    assert "is not read" not in caplog.text
    notes = " ".join(list_language_limitations("fi"))
    assert "blocklist.txt" in notes and "negation.toml" not in notes


def test_editing_extension_changes_only_its_table(read_files):
    def read_tables(text):
        read_files("en", {"negation.toml": text})
        return {path.name: path.read_bytes() for path in Paths("en").tables.iterdir()}

    before, after = read_tables(""), read_tables("before = ['zero']")
    assert [name for name in before if before[name] != after[name]] == ["negation.json"]
    assert read_tables("# Comment\nbefore = [ 'zero' ]") == after


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("negation.toml", "before = ['no']\nafter = no", "negation.toml, line 2: is not valid TOML"),
        ("negation.toml", "befor = ['no']", "negation.toml, key befor: there is no such key. Use before."),
        ("negation.toml", "before = 'no'", "key before: the value must be a list of strings"),
        ("negation.toml", "before = ['(no']", "key before: '(no' is not a valid regular expression"),
        ("negation.toml", "before = ['no|']", "key before: 'no|' matches the empty string"),
        ("negation.txt", "no", "negation.txt: negation cannot be read in this format. Save it as .toml."),
        ("lexicon.toml", "titles = 'dott'", "key titles: the value must be a list of strings"),
        ("lexicon.toml", "titles = ['sig|dott']", "key titles: 'sig|dott' contains |"),
        ("lexicon.toml", "antonyms = ['a|b|c']", "key antonyms: 'a|b|c' must have exactly two words"),
        ("lexicon.toml", "aspect_synonyms = [['a', 'b']]", "key aspect_synonyms: ['a', 'b'] must be one string"),
        ("lexicon.toml", "[category_aspects]\nprice = [1]", "key category_aspects.price: Input should be a valid str"),
        ("synonyms.txt", "# Comment\ngiro|gita\ngiro, tour", "synonyms.txt, line 3: 'giro, tour' must be one string"),
    ],
)
def test_invalid_extension_is_reported_with_location(read_files, name, text, expected):
    with pytest.raises(InputError) as error:
        read_files("it", {name: text})
    assert expected in str(error.value)


def test_documented_italian_examples_extend_bundled_cues(read_files):
    page = (Path(__file__).parents[2] / "docs/new-language.md").read_text(encoding="utf-8")
    resources = read_files("it", dict(re.findall(r"```toml\n# assets/it/(\S+)\n(.*?)```", page, re.DOTALL)))
    detector = NegationDetector(resources)
    assert detector.is_negated("senza lunghe camminate", 13, 22)
    assert detector.is_negated("pranzo non incluso", 0, 6)
    assert not detector.is_negated("non solo mare", 9, 13)
    assert Lexicon.from_resources(resources).antonyms == [["pulito", "sporco"]]


def test_bundled_only_resource_is_reported_as_unread(read_files, caplog):
    read_files("it", {"language.toml": "forms_compounds = true"})
    assert "language.toml: is not read, because models depend on the bundled file" in caplog.text
