"""The base class of the token encoders, which use a pretrained model's tokenizer and frozen embedding matrix."""

import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from safetensors.torch import load, save, save_file
from torch import Tensor, nn

from tagscout.model.device import get_device
from tagscout.model.encoders.bert import read_embedding_matrix
from tagscout.model.encoders.pretrained import locate_encoder
from tagscout.model.encoders.subwords import load_subword_tokenizer
from tagscout.model.token_batch import TokenBatch

BUNDLE_DIRECTORY = "pretrained"


class Encoder(nn.Module):
    """Has no weights before a call of `load_pretrained`, or of `load_metadata` and `load_state_dict`."""

    width: int

    def __init__(self, name: str, **config: Any) -> None:
        """`config` holds the subclass constructor's other arguments, for pickling."""
        super().__init__()
        self.name, self.config = name, config
        self.revision: str | None = None
        self.bundled = False

    def load_pretrained(self) -> None:
        source = locate_encoder(self.name)
        self.name, self.revision = source.name, source.revision
        self._load_files(source.directory)
        self.build_layers(None)

    def get_metadata(self) -> dict[str, Any]:
        """Return the JSON-serializable argument of `load_metadata`."""
        return {"name": self.name, "revision": self.revision}

    def load_metadata(self, metadata: dict[str, Any], directory: Path | None) -> None:
        self.name, self.revision = metadata["name"], metadata["revision"]
        bundle = directory / BUNDLE_DIRECTORY if directory and (directory / BUNDLE_DIRECTORY).is_dir() else None
        self.bundled = bundle is not None
        self._load_files(bundle or locate_encoder(self.name, self.revision).directory)
        self.build_layers(metadata)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the metadata and the weights. The embedding matrix and the tokenizer are reloaded from their files."""
        state = None
        if hasattr(self, "directory"):
            state = self.get_metadata(), self.directory.parent if self.bundled else None, save(self.state_dict())
        return partial(type(self), name=self.name, **self.config), (), state

    def __setstate__(self, state: tuple[dict[str, Any], Path | None, bytes]) -> None:
        metadata, component_directory, weights = state
        self.load_metadata(metadata, component_directory)
        self.load_state_dict(load(weights), assign=True)
        self.to(get_device())

    def save_bundle(self, component_directory: Path) -> None:
        """If `bundled`, copy the embedding matrix and the tokenizer, so that the model loads without the model hub."""
        bundle = component_directory / BUNDLE_DIRECTORY
        if self.bundled and bundle.resolve() != self.directory.resolve():
            bundle.mkdir(exist_ok=True)
            save_file({"word_embeddings.weight": self.embedding_matrix}, bundle / "model.safetensors")
            shutil.copyfile(self.directory / "tokenizer.json", bundle / "tokenizer.json")

    def _load_files(self, directory: Path) -> None:
        self.directory = directory.absolute()
        self.embedding_matrix = read_embedding_matrix(directory)
        self.subwords = load_subword_tokenizer(directory.resolve())

    def get_pretrained_parameters(self) -> Iterator[nn.Parameter]:
        return iter(())

    def build_layers(self, metadata: dict[str, Any] | None) -> None:
        """Create the layers of the saved model that `metadata` describes or, for None, the initial ones."""
        raise NotImplementedError

    def forward(self, batch: TokenBatch, dropout: float = 0.0) -> Tensor:
        """Return one vector per token of `batch`, for training."""
        raise NotImplementedError

    def predict(self, batch: TokenBatch) -> Tensor:
        """Return one vector per token, on the CPU. If computed there, a Doc's vectors do not depend on its batch."""
        raise NotImplementedError
