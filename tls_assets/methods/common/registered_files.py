"""The timelines of a system that was registered with `tls register`."""

from datetime import date
from pathlib import Path
from typing import Literal

import polars as pl
from pydantic import Field

from tls_assets.methods.strategy import Given, Strategy, needs
from tls_assets.methods.tables import TIMELINES, table


class Files(Strategy):
    """Takes another system's timelines from its files, so that they can be scored beside ours."""

    strategy: Literal["files"] = "files"
    path: Path = Field(exclude=True)

    needs = needs("files")

    def run(self, given: Given) -> pl.DataFrame:
        rows = [
            {"date": date.fromisoformat(day), "position": position, "text": text, "selected_by": "file"}
            for day, sentences in given.inputs["files"]
            # A date without text still counts for Date-F1.
            for position, text in enumerate(sentences or [None])
        ]
        return table(rows, TIMELINES)
