"""Prints 20 articles to PDF with Chromium in each of several page layouts, and counts those that are read rightly.

An article is right if it gets its day, its headline and its first sentence, and nothing of the page around it.

python benchmarks/printed_pages.py [FOLDER TO KEEP THE FILES IN]
"""

import html
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from playwright.sync_api import sync_playwright
from shared import data

from tls_assets.corpus.articles import read_articles
from tls_assets.corpus.readers.records import Reading
from tls_assets.errors import InputError
from tls_assets.text.sentences import split_sentences

ARTICLES = 20
SURROUNDINGS = ("Courier", "glassworks", "Subscribe", "news.example", "Ada Dunn")
TEASERS = (
    "<h3>Most read</h3><p><a href=/a>Fire destroys the glassworks</a></p><p>A blaze took the glassworks in May.</p>"
)
LAYOUTS = {
    "plain": """<title>{title} | Alder Courier</title><body style="font:16px/1.4 serif">
        <h1>{title}</h1><p>By Ada Dunn</p><p>Published {day:%B} {day.day}, {day.year}</p>{body}""",
    "with a sidebar": f"""<title>{{title}} - World - The Alder Courier</title><body style="font:15px/1.6 sans-serif">
        <div style="position:fixed;top:0;font-size:11px">Home · World · Sport · Subscribe</div>
        <p style="margin-top:30px;font-size:12px">Tuesday, March 4, 2025</p>
        <div style="font:bold 44px serif">The Alder Courier</div><div style="display:flex;gap:30px">
        <article style="flex:3"><h1 style="font-size:28px">{{title}}</h1>
        <p style="font-size:13px">By Ada Dunn | {{day.day}} {{day:%b %Y}}, 10:15 GMT | Updated 2 Feb 2025</p>
        <div style="height:220px;background:#888"></div><p style="font-size:12px">Ada Dunn took this picture.</p>
        {{body}}</article><aside style="flex:1">{TEASERS}</aside></div>""",
    "in columns": """<title>Alder Courier</title><style>h1 ~ div p:first-child::first-letter
        {{float:left;font-size:300%;line-height:1}}</style><body style="font:13px/1.3 serif">
        <h1 style="text-align:center;font-size:34px">{title}</h1>
        <p style="text-align:center"><i>{day:%A}, {day.day} {day:%B %Y}</i></p>
        <div style="columns:3;text-align:justify">{body}</div><p style="font-size:10px">© 2025 Alder Courier.</p>""",
    "dated above": """<title>{title} - Alder Courier</title><body style="font:18px/1.7 sans-serif;max-width:560px">
        <nav style="font-size:14px">Home | World | Subscribe</nav><div style="font-size:13px">Published: {day}</div>
        <h1 style="font-size:40px;line-height:1.05">{title}</h1><div style="font-size:14px">Ada Dunn</div>{body}""",
    "under a picture": """<title>Alder Courier</title><body style="font:17px/1.5 serif"><h2>Alder Courier</h2>
        <h1 style="font-size:26px">{title}</h1><div style="height:640px;background:#999"></div>
        <p style="font-size:16px">The glassworks on May 5, 2019. Photo: Ada Dunn</p>
        <p>Ada Dunn<br>{day:%a %d %b %Y} 10.15 GMT<br>Last modified on Mon 3 Feb 2025 11.00 GMT</p>{body}""",
}


def is_right(path: Path, article: dict) -> bool:
    try:
        ((day, title, text),) = read_articles(path, Reading(), Counter()).select("published", "title", "text").rows()
    except InputError:
        return False
    found = (day, title, split_sentences(text)[:1], [word for word in SURROUNDINGS if word in text])
    wanted = (article["published"], article["title"], split_sentences(article["text"])[:1], [])
    if found != wanted:
        print(path.name, *(f"{a} should be {b}" for a, b in zip(found, wanted, strict=True) if a != b), file=sys.stderr)
    return found == wanted


def main(folder: Path) -> None:
    corpus = read_articles(data("wikinews/wikinews_2020.csv"), Reading(), Counter())
    articles = corpus.gather_every(len(corpus) // ARTICLES).head(ARTICLES).to_dicts()
    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for name, layout in LAYOUTS.items():
            paths = [folder / f"{name} {n}.pdf" for n in range(ARTICLES)]
            for path, article in zip(paths, articles, strict=True):
                body = "".join(f"<p>{html.escape(line)}</p>" for line in article["text"].split("\n") if line)
                page.set_content(
                    layout.format(title=html.escape(article["title"]), day=article["published"], body=body)
                )
                page.pdf(
                    path=path,
                    display_header_footer=True,
                    margin=dict.fromkeys(("top", "bottom", "left", "right"), "1cm"),
                )
            print(f"{name}: {sum(map(is_right, paths, articles))} of {ARTICLES}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if sys.argv[1:] else scratch))
