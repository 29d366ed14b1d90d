"""Rejects pretrained encoders whose vectors `Transformer` and `embed_sentences` would compute incorrectly."""

import json
from pathlib import Path
from typing import Any

from tagscout.errors import InputError

# The config.json values that `BertLayer` implements. Each is also the default of transformers for an absent key.
REQUIRED_CONFIG = {"hidden_act": "gelu", "position_embedding_type": "absolute", "is_decoder": False}
# In these files, sentence-transformers declares how subword vectors become a sentence vector.
MODULES_FILE, POOLING_FILE = POOLING_FILES = ("modules.json", "1_Pooling/config.json")
SUPPORTED_MODULES = {"Transformer", "Pooling", "Normalize"}


def check_architecture(encoder_directory: Path) -> None:
    """Raise InputError if config.json declares an activation, position embedding or mask that is not implemented."""
    config_path = encoder_directory / "config.json"
    config = json.loads(config_path.read_bytes())
    for key, required_value in REQUIRED_CONFIG.items():
        if (value := config.get(key, required_value)) != required_value:
            raise InputError(
                f"{config_path}: {key} is {value!r}, which is not supported. "
                f"Choose an encoder whose {key} is {required_value!r}."
            )


def check_mean_pooling(encoder_directory: Path) -> None:
    """Raise InputError unless the sentence vector is the mean of the subword vectors, or no pooling is declared."""
    advice = "Set vars.meaning_encoder to a sentence encoder with mean pooling and no later layer."
    if (pooling_path := encoder_directory / POOLING_FILE).is_file():
        modes = _get_pooling_modes(json.loads(pooling_path.read_bytes()))
        if modes not in (["mean"], ["mean_tokens"]):
            raise InputError(
                f"{pooling_path}: the pooling mode is {', '.join(modes)}, which is not supported. {advice}"
            )
    if (modules_path := encoder_directory / MODULES_FILE).is_file():
        module_types = {module["type"].rpartition(".")[2] for module in json.loads(modules_path.read_bytes())}
        if unsupported_types := sorted(module_types - SUPPORTED_MODULES):
            raise InputError(f"{modules_path}: the module {', '.join(unsupported_types)} is not supported. {advice}")


def _get_pooling_modes(config: dict[str, Any]) -> list[str]:
    """Return the modes that `config` enables, either in `pooling_mode` or with one flag per mode."""
    if modes := config.get("pooling_mode"):
        return [modes] if isinstance(modes, str) else list(modes)
    prefix = "pooling_mode_"
    return [key.removeprefix(prefix) for key, enabled in config.items() if key.startswith(prefix) and enabled]
