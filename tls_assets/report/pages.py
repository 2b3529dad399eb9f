"""The templates. Everything is escaped, and a page holds no script."""

import base64
import re
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from tls_assets.output import printable
from tls_assets.text.cleaning import for_reading


def web_address(url: str | None) -> str | None:
    """Only these become links: an article's `url` could as well be `javascript:...`."""
    return url if url and re.fullmatch(r"https?://[^\s<>\"]+", url, re.I) else None


def prose(text: str | None) -> str:
    return printable(for_reading(text or ""))


def _download(content: bytes) -> str:
    return f"data:application/octet-stream;base64,{base64.b64encode(content).decode()}"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("tls_assets.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"prose": prose, "web_address": web_address, "download": _download}
    return environment


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)
