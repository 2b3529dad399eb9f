"""An invented story of three articles, laid out as databases, feeds, APIs and sites lay out theirs."""

import io
import json
import textwrap
import zipfile
from collections import Counter
from datetime import date

import docx

from tls_assets.corpus.articles import read_articles
from tls_assets.corpus.readers.records import Reading

STORY = [
    (
        date(2021, 5, 3),
        "Ferry runs aground off Skerry Head",
        "The ferry Halcyon ran aground off Skerry Head on Monday, with ninety people and their cars on board.",
        "IN THE END nobody was hurt, the harbour master said: all were ashore by noon.",
    ),
    (
        date(2021, 5, 14),
        "Tugs free the Halcyon",
        "Two tugs pulled the ferry off the rocks on Friday, and towed her to the yard at Zoë Sound for repairs.",
        "SMITH: We were lucky with the tide & the wind.",
    ),
    (
        date(2021, 6, 22),
        "Captain loses his licence",
        "A tribunal took away the licence of the captain on Tuesday, after it heard that he had been asleep.",
        "He may appeal within a month.",
    ),
]
RIGHT = [(day, title, f"{lead} {rest}") for day, title, lead, rest in STORY]


def read(source, notes=None, **reading):
    corpus = read_articles(source, Reading(**reading), Counter() if notes is None else notes)
    rows = corpus.select("published", "title", "text").rows()
    return [(day, title, " ".join(text.split())) for day, title, text in rows]


def each(template, between=""):
    return between.join(
        template.format(
            n=n,
            day=day,
            us=f"{day:%B} {day.day}, {day:%Y %A}",
            uk=f"{day.day} {day:%B %Y}",
            de=f"{day.day}. {('Mai', 'Juni')[day.month - 5]} {day.year}",
            title=title,
            lead=lead,
            wrapped=textwrap.fill(lead, 70),
            rest=rest,
            escaped=rest.replace("&", "&amp;"),
        )
        for n, (day, title, lead, rest) in enumerate(STORY, 1)
    )


def as_docx(text):
    document, saved = docx.Document(), io.BytesIO()
    for line in text.split("\n"):
        document.add_paragraph(line)
    document.save(saved)
    return saved.getvalue()


def as_rtf(text):
    escaped = text.replace("ë", r"\'eb").replace("\n", "\\par\n").replace("\xa0", r"\~")
    linked = escaped.replace("tribunal", r'{\field{\*\fldinst{HYPERLINK "https://a.example"}}{\fldrslt{\ul tribunal}}}')
    return "{\\rtf1\\ansi\\ansicpg1252{\\fonttbl{\\f0 Arial;}}" + linked + "}"


def as_pdf(*pages):
    """Each page is a list of lines: their text, size, and distance from the left and from the top."""
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ]
    for lines in pages:
        drawn = "".join(
            f"BT/F {size} Tf {x} {792 - y} Td<{text.encode('cp1252').hex()}>Tj ET\n" for text, size, x, y in lines
        )
        objects.append(f"<</Length {len(drawn)}>>stream\n{drawn}endstream")
        objects.append(
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {len(objects)} 0 R>>"
        )
    objects[1] = f"<</Type/Pages/Count {len(pages)}/Kids[{' '.join(f'{5 + 2 * n} 0 R' for n in range(len(pages)))}]>>"
    body = "".join(f"{n} 0 obj\n{each}\nendobj\n" for n, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()


def typeset(text, top=100, left=70, size=11, width=80):
    """Lines for `as_pdf`, with a gap after each paragraph."""
    lines = [line for paragraph in text.split("\n") for line in (*textwrap.wrap(paragraph, width), "") if paragraph]
    return [(line, size, left, top + round(1.3 * size * n)) for n, line in enumerate(lines) if line]


def zipped(parts):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return data.getvalue()


def saved(folder, name, content):
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


NEXIS = "Download Request: All\nTime Of Request: Friday, July 2, 2021  16:51:31\n\n" + each(
    "\n      {n} of 3 DOCUMENTS\n\n\n      The Sound Post\n\n      {us}\n      Final Edition\n\n{title}\n\n"
    "BYLINE: Ann Lee\n\nLENGTH: 35 words\n\n{wrapped}\n\n{rest}\n\nLOAD-DATE: July 1, 2021\n\nLANGUAGE: ENGLISH\n\n"
    "GRAPHIC: The ferry lay on the rocks.\n\n      Copyright 2021 The Sound Post\n      All Rights Reserved\n"
)
NEXIS_UNI = (
    "Date and Time: Friday, July 2, 2021 9:31:00 AM\nDocuments (3)\n"
    + each("{n}. {title}\nNews\n")
    + each(
        "\n{title}\nThe Sound Post\n{us} 9:20 AM Eastern Standard Time\n\n"
        "Copyright 2021 The Sound Post\nSection:\xa0NEWS; Pg. 3\n"
        "Length:\xa035 words\nBody\n\n{lead}\n{rest}\nGraphic\nThe ferry lay on the rocks.\nClassification\n"
        "Language: ENGLISH\nLoad-Date: July 1, 2021\n\nEnd of Document\n"
    )
)
FACTIVA = (
    each(
        "Local News\n{title}\nAnn Lee and Bo Wu\n35 words\n{uk}\n09:20\n"
        "The Post\nSNDPST\nEnglish\n(c) 2021 The Post\n\n"
        "{lead}\n\n{rest}\n\nSound Media Ltd.\n\nDocument SNDPST0020210503eh530000{n}\n\n"
    )
    + "Search Summary\nText ferry\nDate In the last year\n"
)
FACTIVA_CODED = each(
    "SE\tLocal\nHD\t{title}\nBY\tAnn Lee\nWC\t35 words\nPD\t{uk}\nSN\tThe Sound Post\nLA\tEnglish\nLP\n{lead}\n\n"
    "TD\n\n{rest}\n\nIN\ti74 : Shipping\nNS\tgdis : Accidents\nPUB\tSound\nAN\tDocument SNDPST0020210503eh53000{n}\n"
)
PROQUEST = (
    "Report Information from ProQuest\n02 July 2021 09:31\n\n"
    + each(
        "_" * 60 + "\n\nDocument {n} of 3\n\n{title}\n\nAuthor: Lee, Ann\n\nPublication info: Sound Post ; Zoë {uk}: 3."
        "\n\nhttps://db.example/{n}\n\nAbstract: None available.\n\nFull text: {lead}\n{rest}\nCredit: Ann Lee\n\n"
        "Subject: Ferries\n\nTitle: {title}\n\nPublication date: {day:%b} {day.day}, 2021\n\n"
        "Last updated: 2021-07-01\n\n"
    )
    + "_" * 60
    + "\nContact ProQuest\nCopyright 2021 ProQuest LLC.\n"
)
RSS = (
    '<?xml version="1.0"?><rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel>'
    "<title>Post</title><pubDate>Fri, 02 Jul 2021 09:00:00 GMT</pubDate>{}</channel></rss>\n"
)
ITEM = (
    "<item><title>{title} - Sound Post</title><source url='https://a.example'>Sound Post</source>"
    "<pubDate>{day:%a, %d %b %Y} 23:30:00 -0800</pubDate><description>The ferry [&amp;#8230;]</description>"
    "<content:encoded><![CDATA[<p>{lead}</p><figure><img src='a.png'><figcaption>On the rocks.</figcaption></figure>"
    "<p>{rest}</p><p>The post <a href='/'>{title}</a> appeared first on Sound Post.</p>]]></content:encoded></item>"
)


def api(shape):
    return [shape(f"{day}T09:00:00Z", title, f"{lead} {rest}") for day, title, lead, rest in STORY]


NEWS_API = api(
    lambda day, title, text: {
        "source": {"id": None, "name": "Sound Post"},
        "title": f"{title} | Sound Post",
        "description": text,
        "publishedAt": day,
        "content": f"<ul><li>{text[:110]}… [+1742 chars]",
    }
)
PAGES = [{"status": "ok", "articles": part} for part in (NEWS_API[:2], NEWS_API[2:], [])]
ANSWERS = {
    "pages-listed": PAGES,
    "guardian": {
        "response": {
            "results": api(
                lambda day, title, text: {
                    "webPublicationDate": day,
                    "webTitle": title,
                    "fields": {"body": f"<p>{text}</p>"},
                }
            )
        }
    },
    "fundus": {
        "Post": api(
            lambda day, title, text: {
                "title": title,
                "publishing_date": day,
                "body": {"summary": ["At sea."], "sections": [{"headline": ["Aground"], "paragraphs": [text]}]},
            }
        ),
        "Times": [],
    },
    "news-please": api(
        lambda day, title, text: {"date_download": "2021-07-02", "date_publish": day, "title": title, "maintext": text}
    ),
    "paid-plans": {
        "results": api(
            lambda day, title, text: {
                "pubDate": day,
                "title": title,
                "content": "ONLY AVAILABLE IN PAID PLANS",
                "description": text,
            }
        )
    },
    "times": {
        "response": {
            "meta": {"time": 12},
            "docs": api(lambda day, title, text: {"pub_date": day, "headline": {"main": title}, "abstract": text}),
        }
    },
    "blog": api(lambda day, title, text: {"date": day, "title": {"rendered": title}, "content": {"rendered": text}}),
    "search-engine": {
        "took": 3,
        "hits": {
            "hits": api(lambda day, title, text: {"_id": 1, "_source": {"date": day, "title": title, "body": text}})
        },
    },
    "json-feed": {
        "title": "Post",
        "description": "News from the Sound.",
        "updated": "2021-07-02",
        "items": api(lambda day, title, text: {"date_published": day, "title": title, "content_text": text}),
    },
    "text-is-a-kind": api(lambda day, title, text: {"date": day, "title": title, "content": "news", "story": text}),
    "split-frame": {"columns": ["date", "title", "text"], "data": api(lambda *cells: list(cells))},
}
EXPORTS = {
    "nexis.TXT": NEXIS.replace("\n", "\r\n").encode("utf-8-sig"),
    "nexis-german.txt": each(
        "  Dokument {n} von 3\n\n  Die Post\n\n  Montag {de}\n\n{title}\n\nLÄNGE: 35 Wörter\n\n{lead}\n\n{rest}\n\n"
        "UPDATE: 1. Juli 2021\n\nSPRACHE: GERMAN\n\n"
    ),
    "nexis.html": "<html><body>" + NEXIS.replace("\n\n", "<p>").replace("\n  ", "<br>"),
    "nexis-uni.docx": as_docx(NEXIS_UNI),
    "nexis-uni.rtf": as_rtf(NEXIS_UNI),
    "nexis-uni.txt": NEXIS_UNI,
    "nexis-uni.pdf": as_pdf(
        *(
            [(f"Page {n} of 3", 9, 500, 30), *typeset(part + "End of Document", size=8)]
            for n, part in enumerate(NEXIS_UNI.split("End of Document")[:3], 1)
        )
    ),
    "nexis-uni.zip": zipped(
        {
            f"Files/{n}.DOCX": as_docx(part + "End of Document")
            for n, part in enumerate(NEXIS_UNI.split("End of Document")[:3])
        }
    ),
    "nexis-two-sources.docx": as_docx(NEXIS_UNI.replace("\nThe Sound Post\n", "\nBlogwire Blogs\nHarbour Notes\n")),
    "nexis-syndicated.txt": NEXIS_UNI.replace(
        "Body\n\n", "Body\n\nMay 03, 2021( Notes: http://a.example Delivered by Blogwire) "
    ),
    "factiva-wrapped.rtf": as_rtf(FACTIVA.replace("Monday, with ", "Monday, with\n").replace("yard at ", "yard at\n")),
    "factiva-in-its-site.html": "<a href=#m>Skip the menus and go to the results</a>"
    + each(
        '<div class="article enArticle"><div id="hd">{title}</div><div>35 words</div><div>{uk}</div><div>The Post</div>'
        "<div>English</div><p>{lead}</p><p>{rest}</p><p>Document SNDPST0020210503eh530000{n}</p></div>"
    ),
    "proquest-caption.txt": PROQUEST.replace("Credit: Ann Lee", "CAPTION: The ferry lay on the rocks on May 5, 2021."),
    "proquest-spaces.txt": PROQUEST.replace("date: May", "date: Ma y").replace("Full text", "Full te xt"),
    "proquest-spaced-rule.txt": PROQUEST.replace("_" * 60, "_" * 9 + " " + "_" * 50),
    "proquest-caption-first.txt": PROQUEST.replace("Full text: ", "Full text: Caption: The ferry lay there.\n"),
    "nexis-cover-without-list.txt": NEXIS_UNI.replace("\nThe Sound Post\n", "\nBlogwire\nHarbour Notes\n").replace(
        each("{n}. {title}\nNews\n"), ""
    ),
    "nexis-without-body-line.txt": NEXIS_UNI.replace("Body\n", "", 1),
    "factiva-wrapped-at-names.txt": FACTIVA.replace("Head on ", "Head on\n\n").replace(
        "\n\nSound Media", "\n\nPage 1 of 2 © 2021 Factiva, Inc. All rights reserved.\n\nSound Media"
    ),
    "factiva-long-section.txt": FACTIVA.replace("Local News", "News of the town, the coast and all of the islands"),
    "factiva-many-authors.txt": FACTIVA.replace("Ann Lee and Bo Wu", "Ann Lee, Cy van der Berg and Bo de la Cruz"),
    "factiva-without-lengths.txt": FACTIVA.replace("35 words\n", ""),
    "factiva.txt": FACTIVA,
    "factiva.rtf": as_rtf(FACTIVA),
    "factiva.html": "<html><h1>Factiva</h1>" + "".join(f"<div>{line}</div>" for line in FACTIVA.split("\n")),
    "factiva-coded.txt": FACTIVA_CODED,
    "factiva-coded.html": "<table><tr><td>" + FACTIVA_CODED.replace("\t", "<td>").replace("\n", "<tr><td>"),
    "proquest.txt": PROQUEST,
    "feed.rss": RSS.format(each(ITEM)),
    "feeds.xml": "".join(RSS.format(item) for item in each(ITEM, "\0").split("\0")),
    "feed.atom": '<feed xmlns="http://www.w3.org/2005/Atom">'
    + each(
        "<entry><title>{title}</title><published>{day}T09:00:00Z</published><updated>2021-07-02T09:00:00Z</updated>"
        '<content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><p>{lead}</p><p>{escaped}</p></div></content>'
        "</entry>"
    )
    + "</feed>",
    "pages.jsonl": "\n".join(map(json.dumps, PAGES)),
    "pages-in-a-row.json": "".join(json.dumps(page, indent=1) for page in PAGES),
    "pages.csv": each('\ufeffwebPublicationDate,webTitle,fields.bodyText\n{day},{title},"{lead} {rest}"\n'),
    "pandas.csv": "webPublicationDate,webTitle,fields\n" + each("{day},{title},\"{{'bodyText': '{lead} {rest}'}}\"\n"),
    **{f"{name}.json": json.dumps(answer) for name, answer in ANSWERS.items()},
}
EXPORTS = {name: content.encode() if isinstance(content, str) else content for name, content in EXPORTS.items()}
PAGE = (
    '<html><head><title>{title}</title><meta property="article:published_time" content="{day}T02:00:00+01:00"></head>'
    "<body><nav>Home | Sport</nav>%s</body></html>"
)
FILLER = (
    "The harbour office said that it would publish more details when it had them, and asked people to stay away. " * 3
)
