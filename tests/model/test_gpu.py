"""Training and prediction on a CUDA device. These are skipped on a machine without one."""

import numpy as np
import pytest
import spacy
import torch
from opinion_training import OPINIONS, TEXT, list_opinions, make_examples, train_pipeline
from spacy.training import Example

from tagscout.model.device import use_gpu
from tagscout.model.encoders.sentence import embed_sentences

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")


@pytest.fixture(autouse=True)
def gpu():
    torch.manual_seed(0)
    use_gpu(0)
    yield
    use_gpu(-1)


def iter_device_pipelines(nlp, directory):
    """Yield `nlp`, which was trained on the GPU, and then its saved copy on the GPU and on the CPU."""
    yield nlp
    nlp.to_disk(directory)
    for gpu_index, device_type in ((0, "cuda"), (-1, "cpu")):
        use_gpu(gpu_index)
        loaded = spacy.load(directory)
        assert {weight.device.type for weight in loaded.components[0][1].network.parameters()} == {device_type}
        yield loaded


@pytest.mark.parametrize("encoder_type", ["transformer", "cnn"])
def test_entity_recognizer_trains_on_gpu_and_predicts_on_both_devices(tagger_pipeline, encoder_type, tmp_path):
    nlp = tagger_pipeline(encoder_type)
    texts = ["so " * shift + "We loved the cavern tour today." for shift in range(8)]
    examples = [
        Example.from_dict(nlp.make_doc(text), {"entities": [(text.index("cavern"), text.index(" today"), "INTEREST")]})
        for text in texts
    ]
    nlp.initialize(lambda: examples)
    train_pipeline(nlp, examples, 80)
    for pipeline in iter_device_pipelines(nlp, tmp_path):
        assert [[ent.text for ent in doc.ents] for doc in pipeline.pipe(texts)] == [["cavern tour"]] * len(texts)


@pytest.mark.parametrize("encoder_type", ["transformer", "cnn"])
def test_opinion_extractor_trains_on_gpu_and_predicts_on_both_devices(tagger_pipeline, encoder_type, tmp_path):
    nlp = tagger_pipeline(encoder_type, "tagscout_opinions", "opinions")
    examples = make_examples(nlp, OPINIONS)
    nlp.initialize(lambda: examples)
    train_pipeline(nlp, examples, 150)
    for pipeline in iter_device_pipelines(nlp, tmp_path):
        assert list_opinions(pipeline(TEXT)) == OPINIONS


def test_sentence_embeddings_agree_between_devices(encoder):
    texts = ["wine tasting", TEXT * 20]
    similarities = np.sum(embed_sentences(texts, encoder, gpu=0) * embed_sentences(texts, encoder), axis=1)
    assert similarities.min() > 0.999
