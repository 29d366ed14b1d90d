import codecs

import pytest

from tagscout.resources import (
    BLOCKLIST,
    BUNDLED_ONLY_RESOURCES,
    EXTENSIBLE_RESOURCES,
    LANGUAGE,
    LEXICON,
    RESOURCE_DIRECTORY,
    SYNONYMS,
    Resources,
    list_bundled_languages,
    load_by_language,
)
from tagscout.resources.schemas import Lexicon, NegationCues
from tagscout.text.languages import list_spacy_codes


def test_bundled_files_have_known_names_and_language_codes():
    paths = [path for path in RESOURCE_DIRECTORY.glob("*/*") if path.suffix != ".pyc"]
    assert {path.name for path in paths} == {*EXTENSIBLE_RESOURCES, *BUNDLED_ONLY_RESOURCES}
    assert {path.parent.name for path in paths} <= list_spacy_codes()


@pytest.mark.parametrize("schema", [Lexicon, NegationCues])
def test_bundled_tables_match_their_schema(schema):
    codes = list_bundled_languages(schema.resource_name)
    assert {"de", "en", "es", "fr"} <= set(codes)
    assert all(schema.from_resources(Resources(code)) != schema() for code in codes)


def test_language_facts_have_known_keys_and_code_pages():
    assert {key for code in list_bundled_languages(LANGUAGE) for key in Resources(code).load(LANGUAGE)} == {
        *("forms_compounds", "is_unspaced", "capitalizes_nouns", "has_dotless_i", "has_gendered_adjective_keys"),
        *("wordfreq_needs_segmenter", "code_page", "snowball_stemmer", "tokenizer_packages", "tokenizer_programs"),
    }
    assert list(load_by_language(LANGUAGE, "is_unspaced")) == ["ja", "th", "zh"]
    assert codecs.lookup(load_by_language(LANGUAGE, "code_page")["ru"]).name == "cp1251"


def test_extension_appends_lists_merges_tables_and_replaces_scalars():
    table = {"titles": ["Prof"], "is_head_first": True, "category_aspects": {"price": ["fee"], "fit": ["size"]}}
    lexicon = Lexicon.from_resources(Resources("en", {LEXICON: table}))
    assert {"mr", "prof"} <= lexicon.titles
    assert (lexicon.is_head_first, lexicon.is_opinion_first) == (True, True)
    assert {"value", "fee"} <= lexicon.category_aspects["price"]
    assert set(lexicon.category_aspects) == {"price", "cleanliness", "location", "fit"}


def test_extension_does_not_modify_bundled_resource():
    bundled = list(Resources("en").load(BLOCKLIST))
    assert Resources("en", {BLOCKLIST: ["casino"]}).load(BLOCKLIST) == [*bundled, "casino"]
    assert Resources("en").load(BLOCKLIST) == bundled


def test_added_synset_absorbs_overlapping_bundled_synset():
    synsets = Resources("en", {SYNONYMS: ["Hire|lease", "gig|concert"]}).load(SYNONYMS)
    assert [synset for synset in synsets if "hire" in synset] == ["rental|hire|Hire|lease"]
    assert "gig|concert" in synsets
