"""What a workbook's XML says about a sheet before it is loaded: its extent, and formulas with no result."""

import posixpath
import re
import zipfile
from dataclasses import dataclass, field
from xml.etree import ElementTree

from softmargin.errors import TooLargeError
from softmargin.limits import Limits
from softmargin.tables.cells import count_of, quote
from softmargin.tables.layout import HEAD_ROWS

_FILLED_CELL = re.compile(rb"""r=["']([A-Za-z]{1,7})([0-9]{1,10})["'][^>/]{0,200}>(?!</)""")
_FORMULA = re.compile(
    rb"""r=["']([A-Za-z]{1,7}[0-9]{1,10})["']([^>/]{0,200})>\s*<(?:\w+:)?f\b(?:[^>]*/>|[^>]*>[^<]*<[^>]*>)"""
    rb"""\s*(?:<(?:\w+:)?v>([^<]*))?"""
)
_CHUNK = 2**22
_FREE_AREA = 500_000  # cells that may be loaded however few of them are filled
_MOST_AREA_PER_VALUE = 50


@dataclass
class Survey:
    first_row: int = 2**40
    first_column: int = 2**40
    last_row: tuple[int, str] = (0, "")  # its number from 1, and a cell in it
    last_column: tuple[int, str] = (0, "")
    filled: int = 0
    formulas: int = 0
    zeros: list[str] = field(default_factory=list)
    uncalculated: list[str] = field(default_factory=list)

    @property
    def shape(self) -> tuple[int, int]:
        height, width = self.last_row[0] - self.first_row + 1, self.last_column[0] - self.first_column + 1
        return max(height, 0), max(width, 0)

    def add(self, xml: bytes) -> None:
        if not (cells := _FILLED_CELL.findall(xml)):
            return
        letters, numbers = zip(*cells, strict=True)
        rows, columns = sorted(set(numbers), key=int), sorted(set(letters), key=_column_number)
        lowest, rightmost = cells[numbers.index(rows[-1])], cells[letters.index(columns[-1])]
        self.first_row = min(self.first_row, int(rows[0]))
        self.first_column = min(self.first_column, _column_number(columns[0]))
        self.last_row = max(self.last_row, (int(rows[-1]), b"".join(lowest).decode()))
        self.last_column = max(self.last_column, (_column_number(columns[-1]), b"".join(rightmost).decode()))
        self.filled += len(cells)
        for cell, attributes, result in _FORMULA.findall(xml) if b"<f" in xml or b":f>" in xml else ():
            self.formulas += 1
            if result == b"0":
                self.zeros.append(cell.decode())
            elif not result and b"str" not in attributes:  # empty text is a result
                self.uncalculated.append(cell.decode())

    def check_extent(self, sheet: str, limits: Limits) -> None:
        """A sheet is loaded as a full rectangle, so two cells far apart can ask for any amount of memory."""
        height, width = self.shape
        if height * width > max(_FREE_AREA, _MOST_AREA_PER_VALUE * self.filled):
            farthest = " and ".join(dict.fromkeys([self.last_row[1], self.last_column[1]]))
            raise TooLargeError(
                f"Sheet {quote(sheet)} has {count_of(self.filled, 'value')}, but reaches as far as "
                f"{farthest}, which makes {height * width:,} cells. Delete what lies far from the table."
            )
        limits.check_shape(height - HEAD_ROWS, width)

    def warnings(self, awaits_calculation: bool) -> list[str]:
        """A program that writes formulas stores nothing for them, or 0, until a spreadsheet saves it."""
        only_zeros = awaits_calculation and len(self.zeros) == self.formulas
        if not (cells := self.zeros if only_zeros else self.uncalculated):
            return []
        return [
            f"The sheet has no stored result for {count_of(len(cells), 'formula')}, beginning in {cells[0]}. "
            f"Those count as {'0' if only_zeros else 'missing'}. Save the workbook from a spreadsheet."
        ]


class Package:
    """The parts of a workbook's zip archive. Sheets that are not read count against no limit."""

    def __init__(self, archive: zipfile.ZipFile, limits: Limits) -> None:
        self._archive, self._limits = archive, limits
        self._parts = {part.filename.lower(): part for part in archive.infolist()}
        shared = (part for name, part in self._parts.items() if re.fullmatch(r"(xl/)?(_rels/)?[^/]*", name))
        self._shared_bytes = sum(part.file_size for part in shared)
        limits.check_bytes(self._shared_bytes)
        book = archive.read("xl/workbook.xml")
        self.awaits_calculation = b"fullCalcOnLoad" in book
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        paths = {
            link.get("Id"): posixpath.join("/xl", link.get("Target", "").removeprefix("xl/"))
            for link in links
        }
        self._paths = {
            sheet.get("name"): posixpath.normpath(paths[value])[1:].lower()
            for sheet in ElementTree.fromstring(book).iterfind(".//{*}sheet")
            for key, value in sheet.items()
            if key.endswith("}id") and value in paths
        }

    def holds_table(self, sheet: str) -> bool:
        """Whether its beginning has two rows and two columns. Cells that give no address may."""
        with self._archive.open(self._parts[self._paths[sheet]]) as stream:
            xml, survey = stream.read(2**20), Survey()
        survey.add(xml)
        return min(survey.shape) > 1 or (not survey.filled and xml.count(b"row>") > 2 and b"v>" in xml)

    def survey(self, sheet: str) -> Survey:
        part, survey, rest = self._parts[self._paths[sheet]], Survey(), b""
        self._limits.check_bytes(self._shared_bytes + part.file_size)
        with self._archive.open(part) as stream:
            while chunk := stream.read(_CHUNK):
                xml = rest + chunk
                end = max(xml.rfind(b"row>"), len(xml) - _CHUNK, 0)  # no cell is cut in two
                survey.add(xml[:end])
                rest, width = xml[end:], max(survey.shape[1], 1)
                self._limits.check_shape(survey.filled // width - HEAD_ROWS, 1)
        survey.add(rest)
        survey.check_extent(sheet, self._limits)
        return survey


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters.upper())))
