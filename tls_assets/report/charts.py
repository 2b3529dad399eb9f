"""The report's charts, drawn by matplotlib. Each carries its own legend and flags, so that it can leave the page."""

import io
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache, cached_property
from textwrap import wrap
from typing import Any, NamedTuple, cast

import numpy as np
from lxml import etree
from matplotlib import dates, rc_context
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patheffects import Normal
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator

from tls_assets.output import printable

_BLUE, _GREEN, _ORANGE, _PURPLE, _GREY = "#1f5fbf", "#17794a", "#b8530a", "#7a3fb0", "#8c96a3"
# Lengths are in points. A phone's screen and a paper's column take the same drawing.
_COLUMN, _PAGE, _LEFT, _RIGHT, _LINE, _DOT_PITCH = 243, 690, 36, 10, 11, 11
_LETTERS_A_LINE, _LARGEST_SIZE = 46, 10
_STYLE: dict[Any, object] = {
    "font.size": 8,
    "font.sans-serif": ["DejaVu Sans"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    # A user's text stays text, and publishers refuse the Type 3 fonts that are the default.
    "text.parse_math": False,
    "text.usetex": False,
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
}
_NO_METADATA = {"svg": dict.fromkeys(("Creator", "Date", "Format", "Type")), "pdf": {"CreationDate": None}}


@dataclass(frozen=True, eq=False)
class Chart:
    """A chart that is drawn when it is first asked for."""

    name: str
    caption: str
    draw: Callable[..., Figure]
    """Returns the figure for a column. That of `coverage` also takes another width."""
    outlined: bool = False
    """Whether the PDF has its letters as outlines, which takes a quarter of the time of embedding a font."""

    @cached_property
    def svg(self) -> str:
        """The chart at the width of a column or a phone."""
        return self._as_element(self._saved("svg"))

    @cached_property
    def wide_svg(self) -> str:
        """The chart of `coverage` at the width of a page."""
        return self._as_element(self._saved("svg", _PAGE))

    @cached_property
    def files(self) -> dict[str, bytes]:
        """The chart's files, by their suffix."""
        return {".pdf": self._saved("pdf"), ".svg": self.svg.encode()}

    def _saved(self, kind: str, *width: int) -> bytes:
        file = io.BytesIO()
        # The salt keeps the ids of a page's charts apart.
        with rc_context(_STYLE | {"svg.hashsalt": f"{self.caption}{width}"}), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
            figure = self.draw(*width)
            outlines = figure.findobj(Text) if self.outlined and kind == "pdf" else []
            for text in outlines:
                text.set_path_effects([Normal()])
            figure.savefig(file, format=kind, metadata=_NO_METADATA[kind])
            # The next chart may be drawn on the same axes.
            for text in outlines:
                text.set_path_effects([])
        return file.getvalue()

    def _as_element(self, document: bytes) -> str:
        """Turns an SVG document into an element for a page, whose links stay on that page."""
        root = etree.fromstring(document, etree.XMLParser(remove_blank_text=True))
        root.attrib.update({"role": "group", "aria-label": printable(self.caption)})
        for group in root.iter("{*}g"):
            group.attrib.pop("id", None)
        for link in root.iter("{*}a"):
            link.attrib.pop("target", None)
            # The list of entries is the way in for a keyboard, so the dots don't double its stops.
            link.set("tabindex", "-1")
        return str(etree.tostring(root, encoding="unicode"))


def _wrapped(*texts: str) -> list[str]:
    return [line for text in texts for line in wrap(printable(text), _LETTERS_A_LINE)]


def _lay_out(
    axes: Axes, height: float, title: str, above: Sequence[str], notes: Sequence[str], width: int = _COLUMN
) -> Figure:
    """Sizes the figure around a plot of this height, with texts above it, and the axis's title and notes below."""
    # Margins follow from the count of lines, since a layout engine would double the time to draw.
    heading, titled, footing = _wrapped(*above), _wrapped(title), _wrapped(*notes)
    left, bottom = _LEFT if axes.yaxis.get_visible() else _RIGHT, 27 + _LINE * len(titled + footing)
    whole = bottom + height + 6 + _LINE * len(heading)
    figure = cast(Figure, axes.figure)
    figure.set_size_inches(width / 72, whole / 72)
    figure.texts.clear()
    figure.text(0.005, 1 - 2 / whole, "\n".join(heading), va="top")
    figure.text(0.5, (bottom - 20) / whole, "\n".join(titled), va="top", ha="center")
    figure.text(0.005, 2 / whole, "\n".join(footing), va="bottom", color=_ORANGE)
    axes.set_position((left / width, bottom / whole, 1 - (left + _RIGHT) / width, height / whole))
    return figure


@cache
def _calendar_axes(width: int) -> Axes:
    """Returns the axes that all charts of coverage share, since making axes is half the time to draw one."""
    axes = Figure().add_subplot()
    axes.xaxis.set_major_locator(locator := dates.AutoDateLocator(minticks=2, maxticks=5 if width == _COLUMN else 9))
    axes.xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))
    return axes


def coverage(
    title: str,
    articles: Mapping[date, int],
    entries: Sequence[tuple[date, str]],
    reference: Mapping[date, date | None] | None = None,
) -> Chart:
    """Charts a timeline's entries as dots over the number of articles by day.

    Each entry is its day and the link of its dot, such as "#entry-3". `reference` adds a row of the reference's
    dates, each joined to the day of the entry that tells its event, if one does.
    """
    told = reference or {}
    days = sorted(day for day, _ in entries)
    every = dates.date2num([*articles, *days, *told])
    margin = max(0.5, (7 - np.ptp(every)) / 2)
    first, last = every.min() - margin, every.max() + margin

    def draw(width: int = _COLUMN) -> Figure:
        scale = (width - _LEFT - _RIGHT) / (last - first)
        lanes = _lanes(dates.date2num(days) * scale)
        bars_height, top = 50, 60 + _DOT_PITCH * (max(lanes, default=0) + 1) + (30 if told else 0)
        bar_days = int(2.5 / scale) + 1
        axes = _calendar_axes(width)
        for drawn in list(axes.collections):
            drawn.remove()
        edges = np.append(np.arange(first, last, bar_days), last)
        counts = np.histogram(dates.date2num(list(articles)), edges, weights=list(articles.values()))[0]
        # The axis counts articles, and everything above the bars is placed in points.
        point = max(counts.max(), 1) / bars_height
        axes.set(xlim=(first, last), ylim=(0, top * point), yticks=[0, max(counts.max(), 1)])
        axes.spines["left"].set_bounds(0, bars_height * point)
        axes.fill_between(edges, np.append(counts, 0), step="post", color=_GREY, linewidth=0)
        heights = [(62 + _DOT_PITCH * lane) * point for lane in lanes]
        links = [link for _, link in sorted(entries)]
        axes.scatter(dates.date2num(days), heights, 60, _BLUE, linewidths=0, urls=links, clip_on=False, zorder=3)
        if told:
            _join_to_reference(axes, told, dict(zip(days, heights, strict=True)), (top - 4) * point)
        key = "● entries, ▮ articles " + ("a day" if bar_days == 1 else f"in {bar_days} days")
        return _lay_out(axes, top, "", [key, "Reference: ◆ told, ◇ missed, ┄ misdated" if told else ""], [], width)

    return Chart(f"{title} coverage", f"The dates of {title}, over the articles.", draw, outlined=True)


def _lanes(places: Iterable[float]) -> list[int]:
    """Gives each dot the lowest lane in which it covers no earlier one, so that a tap can mean only one."""
    last: dict[int, float] = {}
    lanes = []
    for place in places:
        lanes.append(next((lane for lane, taken in last.items() if place - taken >= _DOT_PITCH), len(last)))
        last[lanes[-1]] = place
    return lanes


def _join_to_reference(axes: Axes, told: Mapping[date, date | None], heights: Mapping[date, float], row: float) -> None:
    matches = [(day, entry) for day, entry in told.items() if entry and entry in heights]
    lines = [[(dates.date2num(day), row), (dates.date2num(entry), heights[entry])] for day, entry in matches]
    colours = [_GREEN if day == entry else _ORANGE for day, entry in matches]
    styles = ["solid" if day == entry else "dotted" for day, entry in matches]
    axes.add_collection(LineCollection(lines, colors=colours, linestyles=styles or "-", linewidths=1), autolim=False)
    filled = [_GREEN if entry else "white" for entry in told.values()]
    days = dates.date2num(list(told))
    axes.scatter(days, [row] * len(days), 14, filled, marker="D", edgecolors=_GREEN, clip_on=False, zorder=3)


class Estimate(NamedTuple):
    """One row of a chart of scores, or of leads."""

    label: str
    flags: Sequence[str]
    value: float
    stands_out: bool
    """Whether the score is the best, or the lead significant."""
    text: str = ""
    interval: tuple[float, float] | None = None


def estimates(title: str, rows: Sequence[Estimate], notes: Sequence[str]) -> Figure:
    """Draws a bar for each row, or a dot within its interval if it has one, under the row's label and flags."""
    headings = [(_wrapped(row.label), _wrapped("; ".join(row.flags))) for row in rows]
    places = np.cumsum([_LINE * len(label + flags) + 15 for label, flags in headings]) - 8
    axes = Figure().add_subplot()
    for row, (label, flags), y in zip(rows, headings, places, strict=True):
        colour, at_left = _BLUE if row.stands_out else _GREY, axes.get_yaxis_transform()
        axes.text(0, y - 6 - _LINE * len(flags), "\n".join(label), transform=at_left, va="bottom")
        axes.text(0, y - 6, "\n".join(flags), transform=at_left, va="bottom", color=_ORANGE)
        if row.interval:
            axes.plot([0, 0], [y - 5, y + 5], color="black", linewidth=0.8)
            axes.plot(row.interval, [y, y], color=colour)
            axes.plot(row.value, y, "o", color=colour, markerfacecolor=colour if row.stands_out else "white")
        else:
            axes.bar_label(axes.barh(y, row.value, 7, color=colour), [row.text], padding=3)
    axes.margins(x=0.22)
    axes.set_ylim(places[-1] + 10, 0)
    axes.yaxis.set_visible(False)
    axes.spines["left"].set_visible(False)
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    return _lay_out(axes, places[-1] + 10, title, [], notes)


def n_sweep(title: str, n: Sequence[float], scores: Mapping[str, Sequence[float]], flags: Sequence[str]) -> Figure:
    """Draws each metric's scores against n."""
    axes = Figure().add_subplot()
    for (metric, values), colour, marker in zip(
        scores.items(), (_BLUE, _ORANGE, _GREEN, _PURPLE), "os^D", strict=False
    ):
        axes.plot(n, values, color=colour, marker=marker, markersize=4, label=metric)
    highest = max(0.01, *map(max, scores.values()))
    axes.set(xticks=np.linspace(0, 1, 5), xlim=(-0.05, 1.05), ylim=(0, 1.45 * highest))
    axes.legend(loc="upper center", ncols=2, borderaxespad=0)
    return _lay_out(axes, 110, "n, the share chosen by cluster size", [title], flags)


def cluster_sizes(title: str, unit: str, rows: Sequence[tuple[int, float, float]], flags: Sequence[str]) -> Figure:
    """Draws Figure 1 of "Beyond Moment". A row has a size, its share of the clusters, and the share of tasks filled."""
    sizes = range(1, _LARGEST_SIZE + 1)
    shares = [sum(share for size, share, _ in rows if min(size, _LARGEST_SIZE) == n) for n in sizes]
    filled = [max((tasks for size, _, tasks in rows if size >= n), default=0) for n in sizes]
    axes = Figure().add_subplot()
    axes.bar(sizes, shares, color=_BLUE, label="clusters of this size")
    axes.plot(sizes, filled, "o-", color=_ORANGE, markersize=4, label="tasks filled by this size or more")
    axes.set_xticks(sizes, [*map(str, sizes[:-1]), f"{_LARGEST_SIZE}+"])
    axes.set_yticks([0, 0.5, 1], ["0%", "50%", "100%"])
    axes.set_ylim(0, 1.35)
    axes.legend(loc="upper right", borderaxespad=0)
    return _lay_out(axes, 120, f"{unit.capitalize()} in the cluster", [title], flags)
