"""Regenerates tests/model/bert_reference/: tiny random checkpoints, and their outputs in transformers."""

import json
from pathlib import Path

import torch
import transformers
from safetensors.torch import save_file

OUTPUT_DIRECTORY = Path(__file__).parents[2] / "tests/model/bert_reference"
MODEL_TYPES = ("bert", "roberta", "xlm-roberta")
# Two sequences have the same length, because `Layer` computes their attention in one call.
INPUT_IDS = [[5, 9, 7], [8, 6, 4], [3, 30, 12, 40, 2]]


def write_reference(model_type: str, seed: int) -> None:
    """Write config.json, model.safetensors and reference.json for `model_type`."""
    torch.manual_seed(seed)
    config = transformers.AutoConfig.for_model(
        model_type,
        vocab_size=50,
        hidden_size=16,
        num_hidden_layers=2,
        num_attention_heads=2,
        intermediate_size=24,
        max_position_embeddings=12,
    )
    model = transformers.AutoModel.from_config(config, add_pooling_layer=False).eval().requires_grad_(False)
    # The default biases and LayerNorm weights are constant, which would hide a mix-up between them.
    for parameter in model.parameters():
        parameter.normal_(std=0.5)
    vectors = torch.cat([model(torch.tensor([ids])).last_hidden_state[0] for ids in INPUT_IDS])
    reference = {"input_ids": INPUT_IDS, "vectors": vectors.double().round(decimals=6).tolist()}

    directory = OUTPUT_DIRECTORY / model_type
    directory.mkdir(parents=True, exist_ok=True)
    config.to_json_file(directory / "config.json", use_diff=False)
    save_file(model.state_dict(), directory / "model.safetensors")
    (directory / "reference.json").write_text(json.dumps(reference) + "\n", encoding="utf-8")


if __name__ == "__main__":
    for seed, model_type in enumerate(MODEL_TYPES):
        write_reference(model_type, seed)
