"""The report's tables, each of which is shown on the page and written as LaTeX."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from textwrap import wrap
from typing import NamedTuple

from tls_assets.output import fitted, latex_text

_LABEL_LETTERS, _HEADER_LETTERS, _PROSE_LETTERS = 22, 9, 34
_LINES_A_PAGE = 40


class Cell(NamedTuple):
    """A table's cell. The best of a column is bold, and `mark` is a sign of significance."""

    text: str
    is_best: bool = False
    mark: str = ""


class Row(NamedTuple):
    """A table's row, which is about one experiment."""

    label: str
    cells: Sequence[Cell]
    flags: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class Table:
    """A table with its notes, which go with it wherever it is taken."""

    name: str
    caption: str
    header: Sequence[str]
    rows: Sequence[Row]
    notes: Sequence[str] = ()
    of_words: bool = False

    @cached_property
    def files(self) -> dict[str, bytes]:
        """The table's LaTeX in parts that each fit a page, by their suffix."""
        parts: list[list[Row]] = [[]]
        for row in self.rows:
            if parts[-1] and sum(map(_height, [*parts[-1], row])) > _LINES_A_PAGE:
                parts.append([])
            parts[-1].append(row)
        return {f".part{n}.tex" if n > 1 else ".tex": self._latex(rows).encode() for n, rows in enumerate(parts, 1)}

    def _latex(self, rows: Sequence[Row]) -> str:
        """Writes the rows with no float and no caption, so that they go into either kind of float."""
        flags = list(dict.fromkeys(flag for row in rows for flag in row.flags))
        signs = {flag: chr(ord("a") + n) if n < 26 else str(n) for n, flag in enumerate(flags)}
        side = "l" if self.of_words else "r"
        lines = [
            [
                _stacked(row.label, _LABEL_LETTERS, "l", end=_raised(",".join(signs[flag] for flag in row.flags))),
                *(_cell(cell, side) for cell in row.cells),
            ]
            for row in rows
        ]
        header = ["Experiment", *(_stacked(name, _HEADER_LETTERS, side, "b") for name in self.header)]
        tabular = [
            rf"\begin{{tabular}}{{@{{}}l{side * len(self.header)}@{{\hspace{{5pt}}}}}}",
            r"\hline\noalign{\smallskip}",
            " & ".join(header) + r" \\ \hline\noalign{\smallskip}",
            *(" & ".join(line) + r" \\" for line in lines),
            r"\hline\end{tabular}",
        ]
        notes = [*map(latex_text, self.notes), *(f"{_raised(signs[flag])}{latex_text(flag)}." for flag in flags)]
        opening = r"\begingroup\small\centering\setlength{\tabcolsep}{4pt}"
        between = r"\par\smallskip\footnotesize\raggedright"
        return "\n".join([opening, fitted("\n".join(tabular)), between, *notes, "\\par\\endgroup\n"])


def _height(row: Row) -> int:
    return max(len(_lines(row.label, _LABEL_LETTERS)), *(len(_lines(cell.text, _PROSE_LETTERS)) for cell in row.cells))


def _lines(text: str, letters: int) -> list[str]:
    return [line for paragraph in text.split("\n") for line in wrap(paragraph, letters)]


def _stacked(text: str, letters: int, side: str, baseline: str = "t", end: str = "") -> str:
    """Writes a text as LaTeX, on several lines within its cell if it is longer than `letters`."""
    lines = _lines(text, letters)
    joined = r"\\".join(map(latex_text, lines)) + end
    return rf"\begin{{tabular}}[{baseline}]{{@{{}}{side}@{{}}}}{joined}\end{{tabular}}" if len(lines) > 1 else joined


def _raised(signs: str) -> str:
    return rf"\textsuperscript{{{signs}}}" if signs else ""


def _cell(cell: Cell, side: str) -> str:
    text = _stacked(cell.text, _PROSE_LETTERS, side)
    # A mark takes no width, so that the digits stay in line.
    mark = rf"\rlap{{{_raised(latex_text(cell.mark))}}}" if cell.mark else ""
    return (rf"\textbf{{{text}}}" if cell.is_best else text) + mark
