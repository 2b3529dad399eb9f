"""Writes the report's page, and the folder of its tables and figures for LaTeX."""

import logging
import re
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path

from tls_assets.files import digest, safe_names, write_whole
from tls_assets.output import latex_text
from tls_assets.report.chapters import Chapter
from tls_assets.report.charts import Chart
from tls_assets.report.pages import render
from tls_assets.report.score_table import Table

log = logging.getLogger(__name__)

_ARTICLE = r"""%% Compile with pdflatex in this folder. Copy the floats that you want into your own paper.
\documentclass[twocolumn]{article}
\usepackage{graphicx}
\extrafloats{200}
\sloppy
\begin{document}

%s
\end{document}

%% The next report in this folder removes those of these files that it doesn't write again, unless you changed them.
%s"""
_FLOAT = "\\begin{%s}[!tbp]\n%s\n\\caption{%s}\n\\end{%s}\n"
_PICTURE = r"\centering\includegraphics[width=\linewidth,height=0.8\textheight,keepaspectratio]{%s}"
_MOST_IN_A_COLUMN = 5


def write_report(chapters: Sequence[Chapter], page: Path, figures: Path | None) -> None:
    """Writes the page, and into the folder `figures` the same files that the page offers for download."""
    titles = {e: f"{c.scope.title} {e.name}" for c in chapters for e in [*c.exhibits, *c.story_charts]}
    # LaTeX takes a dot for the start of a suffix.
    stems = dict(zip(titles, safe_names([title.replace(".", "_") for title in titles.values()]), strict=True))
    write_whole(page, render("report.html", chapters=chapters, stems=stems, version=version("tls-assets")).encode())
    if figures:
        files = {stem + suffix: content for each, stem in stems.items() for suffix, content in each.files.items()}
        _remove_stale(figures, files)
        floats = [text for chapter in chapters for each in chapter.exhibits for text in _floats(each, stems[each])]
        listing = "".join(f"% {digest(content)} {name}\n" for name, content in files.items())
        write_whole(figures / "article.ltx", (_ARTICLE % ("\n".join(floats), listing)).encode())
        for name, content in files.items():
            write_whole(figures / name, content)


def _floats(exhibit: Table | Chart, stem: str) -> list[str]:
    if isinstance(exhibit, Chart):
        kind, bodies = "figure", [_PICTURE % f"{stem}.pdf"]
    else:
        kind = "table*" if exhibit.of_words or len(exhibit.header) > _MOST_IN_A_COLUMN else "table"
        bodies = [rf"\input{{{stem}{suffix}}}" for suffix in exhibit.files]
    return [_FLOAT % (kind, body, latex_text(exhibit.caption), kind) for body in bodies]


def _remove_stale(folder: Path, files: Mapping[str, bytes]) -> None:
    """Removes the files that the last report wrote and this one doesn't, since they hold old numbers."""
    article = folder / "article.ltx"
    listing = article.read_text(encoding="utf-8", errors="replace") if article.exists() else ""
    for content, name in re.findall(r"^% ([0-9a-f]{32}) ([\w.-]+)$", listing, re.M):
        if name not in files and (path := folder / name).is_file():
            if digest(path.read_bytes()) == content:
                path.unlink()
            else:
                log.warning(f"{path} is of an earlier report. It was kept, since it has been edited")
