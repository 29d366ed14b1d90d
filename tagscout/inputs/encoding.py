"""The encoding of a text file, as chardet detects it among those in which Excel saves the language."""

from collections.abc import Iterator
from pathlib import Path

lazy import chardet

from tagscout.constants import MAX_LINE_LENGTH
from tagscout.text.languages import get_code_page, get_spacy_code

BLOCK_BYTES = 1 << 20
SAMPLE_BYTES = 100_000
# Python's codec for UTF-8 with or without a byte order mark.
UTF_8 = "utf-8-sig"
# By Windows code page: the encoding of Excel's "CSV (Macintosh)" for the same languages.
MAC_ENCODINGS = {
    "cp1250": "mac-latin2",
    "cp1251": "mac-cyrillic",
    "cp1252": "mac-roman",
    "cp1253": "mac-greek",
    "cp1254": "mac-turkish",
}
MULTIBYTE_CODE_PAGES = ("cp932", "cp949", "gb18030")


def detect_encoding(path: Path, lang: str) -> str:
    """Return the codec for the file at `path`, whose text is in the language `lang`.

    A file that is partly UTF-8 gets `UTF_8`, so that decoding fails at its first other byte.
    """
    block = next(_iter_non_ascii_blocks(path), b"")
    if block.decode("utf-8", "ignore").encode() == block:
        return UTF_8
    windows_encoding = get_code_page(lang)
    # ASCII lines are the same in every candidate.
    sample = b"\n".join(line for line in block.splitlines() if not line.isascii())[:SAMPLE_BYTES] + b"\n"
    candidates = [UTF_8, "utf-16", "utf-32", windows_encoding, MAC_ENCODINGS.get(windows_encoding, windows_encoding)]
    result = chardet.detect(
        sample, include_encodings=candidates, no_match_encoding=windows_encoding, compat_names=False
    )
    encoding = str(result["encoding"])
    if encoding.startswith("utf"):
        return encoding
    if any(_contains_utf8(block, windows_encoding) for block in _iter_non_ascii_blocks(path)):
        return UTF_8
    # chardet cannot be told the language. A few bytes often fit another language better, as "Itís" fits Icelandic.
    return encoding if result["language"] == get_spacy_code(lang) else windows_encoding


def _iter_non_ascii_blocks(path: Path) -> Iterator[bytes]:
    """Yield blocks of whole lines, without those that are all ASCII."""
    with path.open("rb") as file:
        while block := file.read(BLOCK_BYTES) + file.readline(4 * MAX_LINE_LENGTH):
            if not block.isascii():
                yield block


def _contains_utf8(block: bytes, windows_encoding: str) -> bool:
    """Return whether `block` has more valid UTF-8 than occurs at random in text in a code page."""
    text = block.decode("utf-8", "replace")
    invalid_count = text.count("\ufffd")
    valid_count = len(text) - len(text.encode("ascii", "ignore")) - invalid_count
    if valid_count >= invalid_count:
        return True
    if not valid_count or windows_encoding in MULTIBYTE_CODE_PAGES:
        return False
    # A few UTF-8 rows in a legacy file. Accidental sequences decode to letters that the language does not have.
    valid_lines = (line for line in text.splitlines() if not line.isascii() and "\ufffd" not in line)
    return any(not line.encode(windows_encoding, "ignore").isascii() for line in valid_lines)
