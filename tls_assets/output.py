"""Writes tables as plain text, Markdown, CSV, JSON or LaTeX. A user's text stays text in each format."""

import csv
import io
import json
import math
import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from itertools import groupby
from typing import Any

from anyascii import anyascii

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_FORMULA = ("=", "+", "-", "@", "\t", "\r")
_GREEK = """alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi
    chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Phi Psi Omega"""
_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "−": "$-$",
    "†": r"$\dagger$",
    "‡": r"$\ddagger$",
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
    **{letter: f"$\\{name}$" for letter, name in zip("αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ", _GREEK.split(), strict=True)},
}
# pdflatex stops at any other character, unless the paper loads more fonts.
_PDFLATEX_KNOWS = re.compile(r"(?![ÐÞðþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲų])[ -~À-ž–—‘’“”…•£§°±]")


def printable(text: str) -> str:
    """Replaces the control characters, which could steer a terminal, by spaces."""
    return _CONTROL.sub(" ", text)


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """Writes a number with its noun: "1 article" or "2 articles". `plural` is for a noun that takes no plain "s"."""
    return f"{count} {noun if count == 1 else plural or f'{noun}s'}"


def json_text(value: Any) -> str:
    """Writes a value as indented JSON, with null for a number that is not finite."""
    return json.dumps(_finite(value), indent=2, ensure_ascii=False, default=str)


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    if isinstance(value, Decimal):
        return float(value)
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _inert(value: Any) -> Any:
    """Puts an apostrophe before a text that a spreadsheet would run as a formula."""
    return f"'{value}" if isinstance(value, str) and value.startswith(_FORMULA) else value


def from_spreadsheet(text: str) -> str:
    """Removes the apostrophe that `csv_text` puts before a text that starts like a formula."""
    return text[1:] if text.startswith("'") and text[1:].startswith(_FORMULA) else text


def csv_text(header: Sequence[str], rows: Sequence[Sequence[Any]]) -> str:
    """Writes a table as CSV in which no cell runs as a formula."""
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows([*map(_inert, row)] for row in [header, *rows])
    return buffer.getvalue().removesuffix("\n")


def _cell(value: Any, style: str) -> str:
    text = "" if value is None else f"{value:.4f}" if isinstance(value, float) else printable(str(value))
    if style == "latex":
        return latex_text(text)
    return markdown_text(text) if style == "markdown" else text


def latex_text(text: str) -> str:
    """Escapes a text for LaTeX. What pdflatex can't set is transliterated for it, and kept for XeTeX and LuaTeX."""
    parts = []
    composed = unicodedata.normalize("NFC", printable(text))
    for is_known, run in groupby(composed, lambda letter: letter in _LATEX or bool(_PDFLATEX_KNOWS.match(letter))):
        letters = "".join(run)
        if is_known:
            parts.append("".join(_LATEX.get(letter, letter) for letter in letters))
        else:
            parts.append(rf"\ifdefined\Umathchar{{{letters}}}\else{{{latex_text(anyascii(letters) or '?')}}}\fi{{}}")
    return "".join(parts)


def markdown_text(text: str) -> str:
    """Escapes a text for Markdown."""
    return re.sub(r"[\\`*\[\]<>|&~]|(?<!\w)_|_(?!\w)", r"\\\g<0>", printable(text))


def table_text(header: Sequence[str], rows: Sequence[Sequence[Any]], style: str = "table") -> str:
    """Writes a table in the style `table`, `markdown`, `latex`, `csv` or `json`."""
    if style == "json":
        return json_text([dict(zip(header, row, strict=True)) for row in rows])
    if style == "csv":
        return csv_text(header, rows)
    from tabulate import tabulate

    numeric = [
        all(isinstance(cell, int | float | Decimal | None) for cell in column) for column in zip(*rows, strict=True)
    ]
    text = str(
        tabulate(
            [[_cell(value, style) for value in row] for row in rows],
            [_cell(name, style) for name in header],
            tablefmt={"table": "simple", "markdown": "pipe", "latex": "latex_raw"}[style],
            disable_numparse=True,
            colalign=["right" if is_number else "left" for is_number in numeric] or None,
        )
    )
    return fitted(text) if style == "latex" else text


def fitted(tabular: str) -> str:
    """Wraps a LaTeX table so that it shrinks if it is wider than its column."""
    return (
        r"{\providecommand{\resizebox}[3]{#3}% With graphicx, a table that is too wide is shrunk."
        "\n"
        r"\noindent\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
        f"\n{tabular}}}}}"
    )


def records_text(records: Sequence[dict[str, Any]], style: str = "table") -> str:
    """Writes rows that all have the same keys as a table."""
    return table_text(list(records[0]), [list(record.values()) for record in records], style)
