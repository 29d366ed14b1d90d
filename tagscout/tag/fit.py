"""Fits a language's `TagScorer` to its `TagInputs`."""

from collections import defaultdict
from itertools import batched

import numpy as np

from tagscout.arrays import BoolArray, FloatArray
from tagscout.tag.cutoffs import QualityEstimate, TagScores, estimate_quality, is_mention_sufficient, select_cutoff
from tagscout.tag.inputs import TagInputs
from tagscout.tag.labels import Label
from tagscout.tag.linear_models import MIN_POSITIVES, LinearModel, TrainingSet, fit_linear_model
from tagscout.tag.name_matching import compute_max_cosines, compute_name_thresholds, match_names
from tagscout.tag.scorer import FittedTag, TagScorer, convert_to_score, convert_to_z_score

CUTOFF_DECIMALS = 3
# Of unlabelled tags. Each needs several arrays as long as the sample, which for a large catalogue is gigabytes.
TAG_BATCH_SIZE = 1000


def fit_scorer(inputs: TagInputs) -> tuple[TagScorer, list[QualityEstimate]]:
    """Return the scorer, and a quality estimate for each of its tags."""
    fitter, tag_count = _TagFitter(inputs), len(inputs.tags)
    weights = np.zeros((tag_count, fitter.features.shape[1]), np.float32)
    biases, name_thresholds = np.zeros((2, tag_count), np.float32)
    tags: dict[int, FittedTag] = {}
    estimates: dict[int, QualityEstimate] = {}
    for batch in fitter.tag_batches:
        data = fitter.build_training_set(batch)
        model, ridge_fractions = fit_linear_model(data)
        weights[batch], biases[batch] = model.weights, model.biases
        name_thresholds[batch] = compute_name_thresholds(
            data.name_cosines, data.mention_mask, fitter.max_cosines, tag_count
        )
        name_matches = match_names(data.name_cosines, name_thresholds[batch], fitter.max_cosines)
        for column, index in enumerate(batch):
            scores = fitter.collect_scores(column, data, model, name_matches)
            tags[index] = fitter.fit_tag(index, scores, has_classifier=bool(ridge_fractions[column]))
            estimates[index] = estimate_quality(scores, convert_to_z_score(tags[index].cutoff))
    examples = [_describe_example(inputs, row) for row in fitter.example_indices]
    scorer = TagScorer(
        encoder=inputs.encoder.name,
        revision=inputs.encoder.revision,
        featurizer=inputs.featurizer,
        tags=[tags[index] for index in range(tag_count)],
        weights=weights,
        biases=biases,
        name_embeddings=inputs.name_embeddings,
        name_thresholds=name_thresholds,
        example_features=fitter.example_features,
        example_names=[name for name, _ in examples],
        example_titles=[title for _, title in examples],
    )
    return scorer, [estimates[index] for index in range(tag_count)]


class _TagFitter:
    """Holds the features and labels that all batches of tags share."""

    def __init__(self, inputs: TagInputs) -> None:
        self.inputs, labels, sample_rows = inputs, inputs.labels, inputs.sample_rows.tolist()
        unsampled_rows = sorted({label.row for label in labels} - set(sample_rows))
        local_rows = [row for row in unsampled_rows if row < len(inputs.products)]
        foreign_features = inputs.featurizer.transform_foreign(inputs.embeddings[unsampled_rows[len(local_rows) :]])
        self.features = np.vstack([inputs.sample_features, inputs.compute_features(local_rows), foreign_features])
        # By `Label.row`: the index in `features`, and the index in `example_features`.
        self.feature_indices = {row: index for index, row in enumerate(sample_rows + unsampled_rows)}
        positive_rows = sorted(
            {label.row for label in labels if label.is_positive}, key=self.feature_indices.__getitem__
        )
        self.example_indices = {row: index for index, row in enumerate(positive_rows)}
        self.example_feature_indices = np.array([self.feature_indices[row] for row in positive_rows], np.int64)
        self.example_features = self.features[self.example_feature_indices]
        self.labels_by_tag: dict[int, list[Label]] = defaultdict(list)
        for label in labels:
            self.labels_by_tag[label.tag].append(label)
        # The labelled tags form one batch, because one method is selected for all of them.
        unlabelled_tags = (index for index in range(len(inputs.tags)) if index not in self.labels_by_tag)
        batches = sorted(self.labels_by_tag), *batched(unlabelled_tags, TAG_BATCH_SIZE, strict=False)
        self.tag_batches = [list(batch) for batch in batches if batch]
        self.max_cosines, cosine_sums = np.zeros((2, len(sample_rows), 1), np.float32)
        for cosines in map(self._compute_name_cosines, self.tag_batches):
            self.max_cosines = np.maximum(self.max_cosines, compute_max_cosines(cosines))
            cosine_sums += cosines.sum(axis=1, keepdims=True)
        # Shrunk towards 0, since few names give a poor estimate.
        self.mean_cosines = (cosine_sums / (len(inputs.tags) + 2)).astype(np.float32)

    def _compute_name_cosines(self, tag_indices: list[int]) -> FloatArray:
        embeddings = self.inputs.embeddings[self.inputs.sample_rows]
        return self.inputs.featurizer.compute_name_cosines(embeddings, self.inputs.name_embeddings[tag_indices])

    def build_training_set(self, tag_indices: list[int]) -> TrainingSet:
        sample_rows, columns = self.inputs.sample_rows.tolist(), {tag: i for i, tag in enumerate(tag_indices)}
        mention_mask = np.zeros((len(sample_rows), len(tag_indices)), bool)
        for index, row in enumerate(sample_rows):
            for tag, evidence in self.inputs.get_evidence(row).items():
                if tag in columns and not evidence.is_negated:
                    mention_mask[index, columns[tag]] = True
        labels = [label for tag in tag_indices for label in self.labels_by_tag.get(tag, ())]
        return TrainingSet(
            features=self.features,
            sample_size=len(sample_rows),
            name_cosines=self._compute_name_cosines(tag_indices),
            mention_mask=mention_mask,
            mean_cosines=self.mean_cosines,
            rows=np.array([self.feature_indices[label.row] for label in labels], np.int64),
            tags=np.array([columns[label.tag] for label in labels], np.int64),
            is_positive=np.array([label.is_positive for label in labels], bool),
        )

    def collect_scores(self, column: int, data: TrainingSet, model: LinearModel, name_matches: BoolArray) -> TagScores:
        label_indices = np.flatnonzero(data.tags == column)
        held_out, is_positive = model.held_out_scores[label_indices], data.is_positive[label_indices]
        example_scores = self.example_features @ model.weights[column] + model.biases[column]
        return TagScores(
            sample=model.sample_scores[:, column],
            positives=held_out[is_positive],
            negatives=held_out[~is_positive],
            other_examples=example_scores[~np.isin(self.example_feature_indices, data.rows[label_indices])],
            mention_mask=data.mention_mask[:, column],
            name_match_mask=name_matches[:, column],
        )

    def fit_tag(self, index: int, scores: TagScores, *, has_classifier: bool) -> FittedTag:
        tag, labels = self.inputs.tags[index], self.labels_by_tag.get(index, [])
        # A "yes" confirms a product that was already assigned, so a few of them say little about recall.
        has_examples = len(scores.positives) >= MIN_POSITIVES or any(label.kind == "example" for label in labels)
        z_cutoff = select_cutoff(scores, has_examples=has_examples)
        chosen_cutoff = round(float(convert_to_score(z_cutoff)), CUTOFF_DECIMALS)
        answers = [label.is_positive for label in labels if _is_checked_mention(self.inputs, label)]
        return FittedTag(
            tag=tag.tag,
            tag_id=tag.id,
            aliases=tag.aliases,
            method="classifier" if has_classifier else "similarity" if has_examples else "name",
            chosen_cutoff=chosen_cutoff,
            cutoff=self.inputs.user_cutoffs.get(index, chosen_cutoff),
            mentions_decide=is_mention_sufficient(scores, z_cutoff, answers),
            examples=[self.example_indices[label.row] for label in labels if label.is_positive],
        )


def _is_checked_mention(inputs: TagInputs, label: Label) -> bool:
    evidence = inputs.get_evidence(label.row).get(label.tag)
    return label.kind != "example" and evidence is not None and not evidence.is_negated


def _describe_example(inputs: TagInputs, row: int) -> tuple[str, str]:
    """Return the id of the product in `row`, with its language if that is another, and its title."""
    if row < len(inputs.products):
        return inputs.products[row].id, inputs.products[row].title
    example = inputs.foreign_examples[row - len(inputs.products)]
    return f"{example.product_id} in {example.lang}", example.title
