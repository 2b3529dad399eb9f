"""Writes clean copies of timelines for Word and Excel."""

import io
from collections.abc import Sequence

from tls_assets.chronology.sheets import sheet_rows
from tls_assets.output import printable
from tls_assets.report.pages import entry_text, is_right_to_left, numbered_sources, prose_date, source_text
from tls_assets.timeline import EDITED, CitedTimeline

_WIDTHS = {"date": 20, "text": 70, "sources": 55, "urls": 45, "note": 30, "marks": 20, "action": 9}
_HIDDEN = ("timeline", "through", "id", "exported")
_MOST_LINES, _LINE_POINTS = 10, 15


def word_document(timelines: Sequence[CitedTimeline]) -> bytes:
    """Writes a Word file in which each entry refers by number to a list of sources."""
    from docx import Document
    from docx.shared import Cm, Pt

    document, file = Document(), io.BytesIO()
    document.styles["Normal"].font.name = "Calibri"
    document.core_properties.title = printable(timelines[0].title)[:255]
    document.core_properties.author = document.core_properties.comments = ""
    for section in document.sections:
        section.left_margin = section.right_margin = Cm(2.5)
    for timeline in timelines:
        numbers = numbered_sources(timeline)
        document.add_heading(printable(timeline.title), 0)
        for entry in timeline.entries:
            paragraph = document.add_paragraph()
            paragraph.paragraph_format.left_indent, paragraph.paragraph_format.first_line_indent = Cm(4), Cm(-4)
            paragraph.paragraph_format.keep_together = True
            paragraph.add_run(f"{prose_date(entry.period)}\t").bold = True
            paragraph.add_run(entry_text(entry)).font.rtl = is_right_to_left(entry.text) or None
            if cited := sorted({numbers[source_text(source)] for source in entry.sources}):
                paragraph.add_run(f" [{', '.join(map(str, cited))}]").font.superscript = True
            marks = (" †" if mark == EDITED else f" ({mark})" for mark in entry.marks)
            paragraph.add_run("".join(marks)).italic = True
            paragraph.add_run(f"\nNote: {printable(entry.note)}" if entry.note else "").italic = True
        if timeline.edited:
            document.add_paragraph().add_run(f"† {EDITED}").italic = True
        document.add_heading("Sources", 1)
        for text, number in numbers.items():
            paragraph = document.add_paragraph()
            paragraph.paragraph_format.left_indent, paragraph.paragraph_format.first_line_indent = Cm(1), Cm(-1)
            paragraph.paragraph_format.space_after = Pt(2)
            paragraph.add_run(f"[{number}]\t{text}").font.size = Pt(9)
    document.save(file)
    return file.getvalue()


def workbook(timelines: Sequence[CitedTimeline]) -> bytes:
    """Writes an xlsx file that can be edited and handed back. Every cell is text, so none is run as a formula."""
    from xlsxwriter import Workbook

    with Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        sheet, columns = book.add_worksheet("Chronology"), [*_WIDTHS, *_HIDDEN]
        wrapped = book.add_format({"text_wrap": True, "valign": "top", "num_format": "@"})
        for n, name in enumerate(columns):
            sheet.set_column(n, n, _WIDTHS.get(name), wrapped, {"hidden": name in _HIDDEN})
            sheet.write_string(1, n, name.capitalize(), book.add_format({"bold": True, "bottom": 1}))
        title = ", ".join(timeline.title for timeline in timelines)
        sheet.write_string(0, 0, printable(title), book.add_format({"bold": True, "font_size": 16}))
        rows = [pair for each in timelines for pair in zip(each.entries, sheet_rows(each), strict=True)]
        for row, (entry, cells) in enumerate(rows, 2):
            cells["date"] = prose_date(entry.period)
            lines = (
                sum(1 + len(line) // width for line in cells[name].splitlines()) for name, width in _WIDTHS.items()
            )
            sheet.set_row(row, _LINE_POINTS * min(_MOST_LINES, max(lines) + 1))
            for n, name in enumerate(columns):
                sheet.write_string(row, n, cells[name], wrapped)
        sheet.freeze_panes(2, 1)
        sheet.autofilter(1, 0, len(rows) + 1, len(columns) - 1)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
    return file.getvalue()
