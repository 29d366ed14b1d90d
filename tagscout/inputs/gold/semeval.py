"""Gold in the XML of SemEval's aspect-based sentiment tasks of 2014, 2015 and 2016."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from tagscout.constants import ASPECT
from tagscout.errors import InputError, Location
from tagscout.inputs.directory import InputDirectory
from tagscout.inputs.gold.offsets import RawSpan
from tagscout.inputs.gold.spans import GoldRecord, RawText, SkippedText
from tagscout.inputs.text_files import read_text


def read_semeval(directory: InputDirectory, path: Path) -> Iterator[GoldRecord]:
    sentences = list(_parse_xml(path, read_text(path, directory.lang)).iter("sentence"))
    if not sentences:
        raise InputError(f"{path}: has no <sentence> element. The only XML that is read is SemEval's ABSA format.")
    for sentence in sentences:
        location = Location(path, f"line {sentence.get('line')}")
        if sentence.get("OutOfScope", "").casefold() == "true":
            yield SkippedText(location, "are marked OutOfScope")
            continue
        # An opinion whose target is NULL has no offsets in the text.
        opinions = [opinion for opinion in sentence.iter("Opinion") if opinion.get("target", "NULL") != "NULL"]
        try:
            spans = list(map(_parse_span, [*sentence.iter("aspectTerm"), *opinions]))
        except KeyError, ValueError:
            directory.diagnostics.add_error(location, 'a target has no offsets. Add them, as in from="4" to="9".')
        else:
            yield RawText(location, sentence.findtext("text", ""), spans)


def _parse_span(element: Element) -> RawSpan:
    return {
        "start": int(element.attrib["from"]),
        "end": int(element.attrib["to"]),
        "label": ASPECT,
        "polarity": element.get("polarity"),
        # FOOD#QUALITY is food, as in the starter set.
        "category": element.get("category", "").partition("#")[0].lower(),
    }


def _parse_xml(path: Path, text: str) -> Element:
    """Return the root element of `text`, with each element's line number in its attribute `line`."""

    def reject_entity(*_: object) -> None:
        raise InputError(f"{path}, line {parser.CurrentLineNumber}: declares an XML entity. Remove the declaration.")

    builder, parser = TreeBuilder(), expat.ParserCreate()
    parser.StartElementHandler = lambda tag, attrs: builder.start(tag, attrs | {"line": str(parser.CurrentLineNumber)})
    parser.EndElementHandler = builder.end
    parser.CharacterDataHandler = builder.data
    # Nested entities can expand a small file to gigabytes.
    parser.EntityDeclHandler = reject_entity
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        cause = expat.ErrorString(error.code)
        raise InputError(f"{path}, line {error.lineno}: is not valid XML ({cause}). Fix that line.") from error
    return builder.close()
