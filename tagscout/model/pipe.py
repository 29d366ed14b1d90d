"""The base class of the trainable components: an encoder and a head, with their updates and serialization."""

import copy
import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, Self

import srsly
import torch
from safetensors.torch import load, save
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab
from thinc.api import Optimizer, noop
from torch import Tensor, nn

from tagscout.errors import InputError
from tagscout.model.bio import Probabilities
from tagscout.model.device import get_device
from tagscout.model.encoders.base import Encoder
from tagscout.model.encoders.quantization import create_autocast_context
from tagscout.model.token_batch import TokenBatch

FORMAT_VERSION = 1
# Multiplies the learning rate of randomly initialized weights, if they are trained together with pretrained ones.
NEW_WEIGHT_LEARNING_RATE_FACTOR = 5


class EncoderPipe(TrainablePipe):
    def __init__(self, vocab: Vocab, name: str, *, encoder: Encoder, threshold: float) -> None:
        # spaCy trains only a component that has a Thinc model. The weights are in `network`, which torch updates.
        super().__init__(vocab, noop(), name, labels=[])
        self.encoder, self.threshold = encoder, threshold
        self.network = nn.ModuleDict({"encoder": encoder})
        self.optimizer: torch.optim.AdamW | None = None
        self._float64_head: Any = None

    def collect_labels(self, references: Sequence[Doc]) -> list[str]:
        """Return the labels to train, given the training Docs in `references`."""
        raise NotImplementedError

    def set_labels(self, labels: Sequence[str]) -> None:
        """Create the head of `network` for `labels`."""
        raise NotImplementedError

    def compute_loss(self, batch: TokenBatch, vectors: Tensor) -> Tensor:
        raise NotImplementedError

    def predict_probabilities(self, vectors: Tensor) -> Probabilities:
        """Return the tag probabilities for the token `vectors`, with the shape (token_count, tag_count)."""
        raise NotImplementedError

    def decode_annotations(self, batch: TokenBatch, vectors: Tensor) -> list[Any]:
        """Return the input of `set_annotations` for each Doc of `batch`."""
        raise NotImplementedError

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.cfg["labels"])

    @property
    def float64_head(self) -> Any:
        """A float64 copy of the head, so that the batch size cannot change a rounded score."""
        if self._float64_head is None:
            self._float64_head = copy.deepcopy(self.network["head"]).cpu().double()
        return self._float64_head

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None, base: str | None = None
    ) -> None:
        """Load the weights of the component in the directory `base`, or else those of the pretrained encoder."""
        if base:
            self.from_disk(base)
        else:
            self.encoder.load_pretrained()
        labels = self.collect_labels([example.reference for example in get_examples()])
        if not base or tuple(labels) != self.labels:
            self.set_labels(labels)
        self.network.to(get_device())

    def predict(self, docs: Iterable[Doc]) -> list[Any]:
        docs = list(docs)
        if not docs or not len(batch := TokenBatch(docs)):
            return [[] for _ in docs]
        with torch.inference_mode():
            return self.decode_annotations(batch, self.encoder.predict(batch))

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        references = [example.reference for example in examples]
        if references and len(batch := TokenBatch(references)):
            with create_autocast_context(get_device()):
                vectors = self.encoder(batch, drop)
            if not vectors.isfinite().all():
                raise InputError(f"Training of {self.name} diverged to NaN. Lower its learning rate in configs/.")
            loss = self.compute_loss(batch, vectors.float())
            loss.backward()
            losses[self.name] += loss.item()
            if sgd:
                self.finish_update(sgd)
        return losses

    def finish_update(self, sgd: Optimizer) -> None:
        """Run one AdamW step with the settings of `sgd`, which is itself slower and has only one learning rate."""
        if self.optimizer is None:
            pretrained = list(self.encoder.get_pretrained_parameters())
            pretrained_ids = set(map(id, pretrained))
            new_weights = [weight for weight in self.network.parameters() if id(weight) not in pretrained_ids]
            groups = [
                {"params": pretrained, "factor": 1},
                {"params": new_weights, "factor": NEW_WEIGHT_LEARNING_RATE_FACTOR if pretrained else 1},
            ]
            self.optimizer = torch.optim.AdamW(groups, fused=True)
        for group in self.optimizer.param_groups:
            group.update(lr=group["factor"] * sgd.learn_rate, betas=(sgd.b1, sgd.b2), eps=sgd.eps, weight_decay=sgd.L2)
        if sgd.grad_clip:
            nn.utils.clip_grad_norm_(self.network.parameters(), sgd.grad_clip, foreach=True)
        self.optimizer.step()
        self.optimizer.zero_grad()
        self._float64_head = None

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle without the optimizer, which refers to parameters that the encoder rebuilds when unpickled."""
        attributes = vars(self) | {"optimizer": None, "_float64_head": None}
        return _unpickle_pipe, (type(self), self.vocab, self.name, self.cfg, attributes)

    def _get_metadata(self) -> dict[str, Any]:
        return {"format": FORMAT_VERSION, "labels": self.cfg["labels"], "encoder": self.encoder.get_metadata()}

    def _restore_state(self, metadata: dict[str, Any], weights: bytes, directory: Path | None) -> Self:
        if metadata["format"] != FORMAT_VERSION:
            raise InputError(f"{directory} has format {metadata['format']}, not {FORMAT_VERSION}. Upgrade tagscout.")
        self.encoder.load_metadata(metadata["encoder"], directory)
        self.set_labels(metadata["labels"])
        self.network.load_state_dict(load(weights), assign=True)
        self.network.to(get_device())
        self.optimizer = self._float64_head = None
        return self

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return bytes(srsly.msgpack_dumps([self._get_metadata(), save(self.network.state_dict())]))

    def from_bytes(self, bytes_data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        metadata, weights = srsly.msgpack_loads(bytes_data)
        return self._restore_state(metadata, weights, None)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        directory = Path(path)
        directory.mkdir(exist_ok=True)
        (directory / "model.json").write_text(json.dumps(self._get_metadata(), indent=2), encoding="utf-8")
        (directory / "weights.safetensors").write_bytes(save(self.network.state_dict()))
        self.encoder.save_bundle(directory)

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        directory = Path(path)
        metadata = json.loads((directory / "model.json").read_bytes())
        return self._restore_state(metadata, (directory / "weights.safetensors").read_bytes(), directory)


def _unpickle_pipe(
    pipe_type: type[EncoderPipe], vocab: Vocab, name: str, cfg: dict[str, Any], attributes: dict[str, Any]
) -> EncoderPipe:
    pipe = pipe_type.__new__(pipe_type)
    TrainablePipe.__init__(pipe, vocab, noop(), name, **cfg)
    pipe.__dict__.update(attributes)
    return pipe
