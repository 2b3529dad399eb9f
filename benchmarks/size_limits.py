"""Files past each size limit, read under a cap on memory. Each must be refused by name, and cheaply.

python benchmarks/size_limits.py
"""

import gzip
import resource
import subprocess
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterable
from itertools import repeat
from pathlib import Path

from tls_assets import limits
from tls_assets.output import table_text

CAP = 1_500_000_000
_MEGABYTE = b" " * 1_000_000
_CHILD = """
import resource, sys
from tls_assets.cli import main
code = main(["summarize", sys.argv[1]])
used = resource.getrusage(resource.RUSAGE_SELF)
print(code, used.ru_maxrss // 1024, round(used.ru_utime + used.ru_stime, 1))
"""
Writer = Callable[[Path], object]


def sparse(size: int) -> Writer:
    def write(path: Path) -> None:
        with path.open("wb") as file:
            file.truncate(size + 1)

    return write


def plain(content: bytes) -> Writer:
    return lambda path: path.write_bytes(content)


def gzipped(megabytes: int) -> Writer:
    # Members that follow one another make one gzip file.
    return plain(gzip.compress(_MEGABYTE) * megabytes)


def zipped(parts: dict[str, Iterable[bytes]]) -> Writer:
    def write(path: Path) -> None:
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, pieces in parts.items():
                with archive.open(name, "w") as member:
                    member.writelines(pieces)

    return write


def sheet(rows: bytes, shared: bytes = b"") -> Writer:
    return zipped(
        {
            "xl/sharedStrings.xml": [b"<sst><si><t>%s</t></si></sst>" % shared],
            "xl/worksheets/sheet1.xml": [b"<sheetData>%s</sheetData>" % rows],
        }
    )


def pdf(content: bytes, pages: int) -> bytes:
    packed = zlib.compress(content)
    return (
        b"%%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n2 0 obj<</Type/Pages/Count %d/Kids[%s]>>endobj\n"
        b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R>>endobj\n"
        b"4 0 obj<</Filter/FlateDecode/Length %d>>stream\n%s\nendstream endobj\ntrailer<</Root 1 0 R>>"
    ) % (pages, b"3 0 R " * pages, len(packed), packed)


FILES = {
    "large.csv": sparse(limits.FILE_BYTES),
    "packed.json.gz": gzipped(1001),
    "packed.rss.gz": gzipped(101),
    "large.rtf": sparse(limits.MARKUP_BYTES),
    "large.html": sparse(limits.PAGE_BYTES),
    "packed.docx": zipped({"word/document.xml": repeat(_MEGABYTE, 101)}),
    "many-tags.docx": zipped({"word/document.xml": [b"<w:p/>" * 10_000_000]}),
    "many-tags.rss": plain(b"<rss><channel>" + b"<item/>" * 3_000_000),
    "entities.rss": plain(b'<!DOCTYPE rss [<!ENTITY a "%s">]><rss><title>%s' % (_MEGABYTE, b"&a;" * 10_000)),
    "long-article.txt": plain(b"1 of 1 DOCUMENTS\n\nMay 3, 2021\n\nTitle\n\n" + b"word " * 500_000),
    "bomb.zip": zipped({f"{n}.csv": repeat(_MEGABYTE, 101) for n in range(10)}),
    "nested.zip": zipped({"inner.zip": [b"PK"]}),
    "many-files.zip": zipped({f"{n}.txt": [] for n in range(limits.FILES_IN_ZIP + 1)}),
    "large.pdf": sparse(limits.MARKUP_BYTES),
    "packed.pdf": plain(pdf(b"BT/F 1 Tf(%s)Tj ET\n" % (b"a" * 1000) * 300_000, 1)),
    "many-pages.pdf": plain(pdf(b"", limits.PDF_PAGES + 1)),
    "deep.json": plain(b"[" * 1_000_000),
    "shared-text.xlsx": sheet(b'<row><c t="s"><v>0</v></c></row>' * 6000, b"x" * 1_000_000),
    "far-cell.xlsx": sheet(b'<row><c r="XFD1048576"><v>1</v></c></row>'),
    "repeated.ods": zipped(
        {"content.xml": [b'<table-row number-rows-repeated="99999999"><table-cell><p>x</p></table-cell></table-row>']}
    ),
}


def main() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, write in FILES.items():
            write(Path(folder, name))
            done = subprocess.run(
                [sys.executable, "-c", _CHILD, name],
                cwd=folder,
                capture_output=True,
                text=True,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (CAP, CAP)),
            )
            code, peak, seconds = done.stdout.split() or ("crashed", "", "")
            rows.append((name, code, peak, seconds, done.stderr.strip().rpartition("\n")[2][:100]))
    print(table_text(["file", "exit", "peak MB", "CPU s", "message"], rows))
    sys.exit(any(code != "2" or name not in message for name, code, _, _, message in rows))


if __name__ == "__main__":
    main()
