"""Tags a single new product with the model that the `tag` step saved."""

from collections.abc import Iterator
from dataclasses import dataclass

from spacy.language import Language
from spacy.util import filter_spans

from tagscout.model.encoders.pretrained import locate_encoder
from tagscout.paths import Paths
from tagscout.records import Mention, Tag, Text
from tagscout.resources import Resources
from tagscout.tag.embed import Embedder
from tagscout.tag.mentions import TagMention, summarize_product_mentions
from tagscout.tag.products import iter_products
from tagscout.tag.scorer import SCORE_DECIMALS, ProductBatch, TagScorer
from tagscout.tag.tagset import TagSet
from tagscout.text.languages import create_blank_pipeline, get_spacy_code
from tagscout.text.markup import strip_markup
from tagscout.text.matching import PhraseMatcher
from tagscout.text.negation import NegationDetector
from tagscout.text.normalization import normalize_text

PLACEHOLDER_ID = "new"


@dataclass(frozen=True, slots=True)
class ProductTag:
    tag: str
    tag_id: str
    score: float
    assigned: bool
    reason: str


class ProductTagger:
    def __init__(self, scorer: TagScorer) -> None:
        self.scorer, self.lang = scorer, scorer.featurizer.lang
        self._embedder = Embedder(locate_encoder(scorer.encoder, scorer.revision).directory.resolve())
        self._tag_set = TagSet(self.lang, (Tag(tag.tag, tag.tag_id, tag.aliases) for tag in scorer.tags))
        self._matcher = PhraseMatcher(self.lang, (name for tag in self._tag_set.tags for name in tag.names))
        self._nlp = create_blank_pipeline(self.lang)
        self._negation = NegationDetector(Resources.from_tables(get_spacy_code(self.lang), Paths(self.lang).tables))

    @classmethod
    def load(cls, lang: str) -> ProductTagger:
        """Load the tag model of `lang` from the project in the working directory."""
        return cls(TagScorer.load(Paths(lang).tag_model))

    def tag(self, title: str = "", description: str = "") -> list[ProductTag]:
        """Return the assigned tags and the top 20, by descending score. A product without text has none."""
        fields = {"title": title, "description": description}
        cells = [Text(PLACEHOLDER_ID, PLACEHOLDER_ID, field, text) for field, text in fields.items()]
        [product] = iter_products(cells, self.lang)
        if not product.text:
            return []
        embeddings = self._embedder.embed_texts([product.text])
        features = self.scorer.featurizer.transform([product.text], embeddings)
        evidence = summarize_product_mentions(self._iter_mentions(cells))
        batch = ProductBatch(embeddings=embeddings, features=features, evidence=[evidence], labels={})
        result, tags = self.scorer.score_batch(batch), self.scorer.tags
        rows, indices = result.select_pairs()
        scores = [round(float(score), SCORE_DECIMALS) for score in result.scores[0, indices]]
        return [
            ProductTag(tags[index].tag, tags[index].tag_id, score, bool(result.assigned[0, index]), reason)
            for index, score, reason in zip(
                indices, scores, self.scorer.iter_reasons(batch, rows, indices), strict=True
            )
        ]

    def _iter_mentions(self, cells: list[Text]) -> Iterator[TagMention]:
        for cell in cells:
            for match in match_tags(self._nlp, self._matcher, cell):
                has_negation = self._negation.is_negated(cell.text, match.start, match.end)
                for tag in self._tag_set.find_contained_tags(match.phrase):
                    yield TagMention(PLACEHOLDER_ID, cell.doc_id, cell.field, match.phrase, tag, has_negation)


def match_tags(nlp: Language, matcher: PhraseMatcher, cell: Text) -> Iterator[Mention]:
    """Yield the matches of `matcher` in a product's `cell`. Of overlapping matches, the longest wins."""
    plain = strip_markup(cell.text)
    doc = nlp.tokenizer(plain.text)
    for span in filter_spans(doc[start:end] for start, end in matcher.find_matches(doc)):
        start, end = plain.to_raw_span(span.start_char, span.end_char)
        text, phrase = cell.text[start:end], normalize_text(span.text)
        yield Mention("products", cell.doc_id, cell.product_id, cell.field, start, end, text, phrase, 1.0)
