"""Adds rows to an xlsx table by editing its one sheet's XML.

Loading and saving the workbook with a library would drop the results of its formulas, its charts and its pictures.
"""

import io
import posixpath
import re
import zipfile
from collections.abc import Mapping
from pathlib import Path
from xml.dom import minidom

from tagscout.feedback.editors import FileEdit
from tagscout.inputs.formats import format_cell
from tagscout.inputs.workbook import load_sheets, parse_column_letters

# XML cannot contain control characters. A workbook writes them as _x0001_, so text of that form is escaped too.
NEEDS_ESCAPE = re.compile(r"[\x00-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def rewrite_workbook(path: Path, edit: FileEdit) -> bytes:
    sheet_name, rows = _find_table_sheet(path, edit)
    names = edit.header.find_row(rows)
    new_names = edit.list_new_columns(names)
    cells = {line: dict(enumerate(new_names, len(names))) for line, row in enumerate(rows or [[]], 1) if row == names}
    retained_lines = (line for line, row in enumerate(rows, 1) if any(row) and line not in edit.dropped_lines)
    for line, record in enumerate(edit.build_records(names + new_names), max(retained_lines, default=1) + 1):
        cells[line] = {column: record[name] for column, name in enumerate(names + new_names) if record.get(name)}
    content = io.BytesIO()
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(content, "w") as target:
        part = _find_sheet_part(source, sheet_name)
        for entry in source.infolist():
            data = source.read(entry)
            target.writestr(entry, _rewrite_sheet(data, cells, edit.dropped_lines) if entry.filename == part else data)
    return content.getvalue()


def _find_table_sheet(path: Path, edit: FileEdit) -> tuple[str, list[list[str]]]:
    """Return the name and rows of the sheet that has the header, or else of the first sheet, which is then empty."""
    sheets = [
        (sheet.name, [list(map(format_cell, row)) for row in sheet.to_python(skip_empty_area=False)])
        for sheet in load_sheets(path)
    ]
    return next((sheet for sheet in sheets if edit.header.find_row(sheet[1])), sheets[0])


def _find_sheet_part(archive: zipfile.ZipFile, name: str) -> str:
    """Return the path in `archive` of the XML of the sheet `name`."""

    def find_elements(part: str, tag: str) -> list[minidom.Element]:
        return list(minidom.parseString(archive.read(part)).getElementsByTagNameNS("*", tag))

    sheet = next(sheet for sheet in find_elements("xl/workbook.xml", "sheet") if sheet.getAttribute("name") == name)
    relation_id = next(value for attribute, value in sheet.attributes.items() if attribute.endswith(":id"))
    relations = find_elements("xl/_rels/workbook.xml.rels", "Relationship")
    target = next(element.getAttribute("Target") for element in relations if element.getAttribute("Id") == relation_id)
    return posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")


def _rewrite_sheet(source: bytes, cells: Mapping[int, Mapping[int, str]], dropped_lines: set[int]) -> bytes:
    """Return the sheet XML `source` with `cells` set, which are by row number and zero-based column index.

    The rows in `dropped_lines` are emptied and not removed, so that no formula's reference shifts.
    """
    document = minidom.parseString(source)
    # The sheet's declared dimension is optional, and would now be wrong.
    for dimension in document.getElementsByTagNameNS("*", "dimension"):
        assert dimension.parentNode
        dimension.parentNode.removeChild(dimension)
    data = document.getElementsByTagNameNS("*", "sheetData")[0]
    rows = _index_children(data)
    for line in dropped_lines:
        _replace_children(rows[line], {})
    for line, texts in cells.items():
        row = rows.setdefault(line, _create_element(data, "row", r=str(line)))
        if row.hasAttribute("spans"):
            row.removeAttribute("spans")
        new_cells = {column + 1: _create_cell(row, column, line, text) for column, text in texts.items()}
        _replace_children(row, _index_children(row) | new_cells)
    _replace_children(data, rows)
    return document.toxml("utf-8")


def _index_children(parent: minidom.Element) -> dict[int, minidom.Element]:
    """Return the rows or cells of `parent` by one-based number. One without a reference follows its predecessor."""
    children, number = {}, 0
    for child in parent.childNodes:
        if isinstance(child, minidom.Element):
            reference = child.getAttribute("r")
            number = parse_column_letters(reference.rstrip("0123456789")) or int(reference or number + 1)
            children[number] = child
    return children


def _replace_children(parent: minidom.Element, children: Mapping[int, minidom.Element]) -> None:
    while parent.firstChild:
        parent.removeChild(parent.firstChild)
    for number in sorted(children):
        parent.appendChild(children[number])


def _create_element(parent: minidom.Element, tag: str, **attributes: str) -> minidom.Element:
    assert parent.ownerDocument
    name = f"{parent.prefix}:{tag}" if parent.prefix else tag
    element = parent.ownerDocument.createElementNS(parent.namespaceURI, name)
    for attribute, value in attributes.items():
        element.setAttribute(attribute, value)
    return element


def _create_cell(row: minidom.Element, column: int, line: int, text: str) -> minidom.Element:
    """Return a cell with `text` as an inline string, which a spreadsheet never evaluates as a formula."""
    assert row.ownerDocument
    cell = _create_element(row, "c", r=f"{_format_column_letters(column)}{line}", t="inlineStr")
    content = row.ownerDocument.createTextNode(NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", text))
    cell.appendChild(_create_element(row, "is")).appendChild(_create_element(row, "t")).appendChild(content)
    return cell


def _format_column_letters(column: int) -> str:
    return (_format_column_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)
