"""Builds a tiny BERT with random weights, in the file formats of the Hugging Face Hub."""

import json
import re
from collections import Counter
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

SAMPLE_DIRECTORY = Path(__file__).parents[1] / "assets/sample"
WIDTH, INNER_WIDTH, LAYERS, HEADS = 32, 64, 2, 2
VOCABULARY_SIZE, POSITION_COUNT = 3000, 512
SPECIAL_TOKENS = ["[UNK]", "[CLS]", "[SEP]"]
BIGRAM_COUNT = 300


def build_tiny_encoder(output_directory, *, seed=0):
    """Write config.json, tokenizer.json and model.safetensors, which depend only on `seed` and the sample data."""
    output_directory.mkdir(parents=True, exist_ok=True)
    config = {
        "model_type": "bert",
        "vocab_size": VOCABULARY_SIZE,
        "hidden_size": WIDTH,
        "intermediate_size": INNER_WIDTH,
        "num_hidden_layers": LAYERS,
        "num_attention_heads": HEADS,
        "max_position_embeddings": POSITION_COUNT,
        "hidden_act": "gelu",
        "layer_norm_eps": 1e-12,
        "pad_token_id": 0,
    }
    (output_directory / "config.json").write_text(json.dumps(config))
    (output_directory / "tokenizer.json").write_text(json.dumps(_build_tokenizer_config()))
    save_file(_generate_weights(np.random.default_rng(seed)), output_directory / "model.safetensors")
    return output_directory


def _build_vocabulary():
    """Return WordPiece tokens for the sample data: every character, frequent bigrams, and the most frequent words."""
    text = " ".join(path.read_text(encoding="utf-8") for path in sorted(SAMPLE_DIRECTORY.glob("*/*.csv")))
    word_counts = Counter(re.findall(r"\w+|[^\w\s]", text))
    characters = sorted(set("".join(word_counts)))
    bigram_counts = Counter(word[start : start + 2] for word in word_counts for start in range(1, len(word) - 1))
    continuations = [*characters, *(bigram for bigram, _ in bigram_counts.most_common(BIGRAM_COUNT))]
    tokens = [*SPECIAL_TOKENS, *characters, *(f"##{piece}" for piece in continuations)]
    tokens += [word for word, _ in word_counts.most_common() if len(word) > 1]
    return {token: token_id for token_id, token in enumerate(tokens[:VOCABULARY_SIZE])}


def _build_tokenizer_config():
    return {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "model": {
            "type": "WordPiece",
            "vocab": _build_vocabulary(),
            "unk_token": "[UNK]",
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
        },
    }


def _generate_weights(rng):
    """Return BERT's initial weights, by checkpoint name."""
    weights = {
        # 20 times BERT's standard deviation, so that a subword's embedding dominates its position embedding.
        "embeddings.word_embeddings.weight": rng.normal(0, 0.4, (VOCABULARY_SIZE, WIDTH)),
        "embeddings.position_embeddings.weight": rng.normal(0, 0.02, (POSITION_COUNT, WIDTH)),
        "embeddings.token_type_embeddings.weight": rng.normal(0, 0.02, (2, WIDTH)),
    }
    linear_shapes = {
        "attention.self.query": (WIDTH, WIDTH),
        "attention.self.key": (WIDTH, WIDTH),
        "attention.self.value": (WIDTH, WIDTH),
        "attention.output.dense": (WIDTH, WIDTH),
        "intermediate.dense": (INNER_WIDTH, WIDTH),
        "output.dense": (WIDTH, INNER_WIDTH),
    }
    norm_names = ["embeddings.LayerNorm"]
    for layer_index in range(LAYERS):
        prefix = f"encoder.layer.{layer_index}"
        norm_names += [f"{prefix}.attention.output.LayerNorm", f"{prefix}.output.LayerNorm"]
        for name, shape in linear_shapes.items():
            weights[f"{prefix}.{name}.weight"] = rng.normal(0, 0.02, shape)
            weights[f"{prefix}.{name}.bias"] = np.zeros(shape[0])
    for name in norm_names:
        weights[f"{name}.weight"], weights[f"{name}.bias"] = np.ones(WIDTH), np.zeros(WIDTH)
    return {name: array.astype(np.float32) for name, array in weights.items()}
