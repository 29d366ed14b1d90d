"""Decoding of text files: correct text, or an error that names the file."""

import pytest

from tagscout.errors import InputError
from tagscout.inputs.encoding import BLOCK_BYTES
from tagscout.inputs.text_files import read_text

WESTERN_TEXTS = [
    ("en", "It’s good"),
    ("en", "Don’t go"),
    ("en", "Café"),
    ("fr", "Musée d’été"),
    ("fr", "Un «\xa0café\xa0» à côté de la gare"),
    ("es", "Montaña y jardín botánico"),
    ("de", "Höhlenführung, draußen"),
]


def decode_bytes(tmp_path, data, lang):
    (tmp_path / "table.csv").write_bytes(data)
    return read_text(tmp_path / "table.csv", lang)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(("lang", "text"), WESTERN_TEXTS)
def test_short_excel_file_is_decoded(tmp_path, lang, text, encoding):
    content = f"id;text\r\n1;{text}\r\n"
    assert decode_bytes(tmp_path, content.encode(encoding), lang) == content


@pytest.mark.parametrize(
    ("lang", "text", "encoding"),
    [
        ("ru", "Вкусная еда", "cp1251"),
        ("ru", "Вкусная еда, и официант был очень внимателен", "mac-cyrillic"),
        ("fr", "Musée d’été", "mac-roman"),
        ("es", "Montaña y jardín botánico", "mac-roman"),
        ("de", "Höhlenführung, draußen", "mac-roman"),
        ("en", "The café’s terrace doesn’t close, and it’s where we’d eat “the best” cake", "mac-roman"),
        ("pl", "Świetna obsługa", "cp1250"),
        ("tr", "Çok güzel kahvaltı", "cp1254"),
        ("ja", "温泉がとても良かった", "cp932"),
        ("ko", "음식이 맛있어요", "cp949"),
        ("zh", "房间很干净，服务很好", "gb18030"),
    ],
)
def test_legacy_encoding_of_the_language_is_decoded(tmp_path, lang, text, encoding):
    assert decode_bytes(tmp_path, f"text\n{text}".encode(encoding), lang) == f"text\n{text}"


@pytest.mark.parametrize(
    ("data", "line_number"),
    [
        ("text\nCrème brûlée\nÉté\n".encode() + b"caf\xe9\nlast\n", 4),
        ("text\nCrème brûlée\n".encode() + b"caf\xe9", 3),
        ("text\rGreat 😀\r".encode() + b"it\x92s\r", 3),
        ("text\n\ufffd été\n".encode("utf-8-sig") + b"\xe9\n", 3),
        (b"text\ncaf\xe9\n" + b"a\n" * BLOCK_BYTES + "Crème\n".encode(), 2),
        ("text\nÉté à côté\nDéjà vu\n".encode("cp1252") + "Crème\n".encode(), 2),
    ],
    ids=["middle", "last byte", "emoji", "byte order mark", "before the first UTF-8 block", "mostly Windows"],
)
def test_mixed_encodings_raise_error_with_line_number(tmp_path, data, line_number):
    with pytest.raises(InputError, match=rf"table\.csv, line {line_number}: .*UTF-8"):
        decode_bytes(tmp_path, data, "fr")
