"""Download the pretrained encoders."""

from tagscout.paths import STAMPS
from tagscout.storage.files import write_text
lazy from tagscout.model.encoders.compatibility import check_architecture
lazy from tagscout.model.encoders.pretrained import locate_encoder, locate_sentence_encoder


def main(encoder: str, meaning_encoder: str) -> None:
    check_architecture(locate_encoder(encoder).directory)
    locate_sentence_encoder(meaning_encoder)
    for stamp, name in (("encoder", encoder), ("meaning_encoder", meaning_encoder)):
        write_text(STAMPS / stamp, f"{name}\n{locate_encoder(name).version}\n")
