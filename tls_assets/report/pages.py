"""Renders the HTML templates, in which every text is escaped."""

import base64
import re
from functools import cache
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from tls_assets.output import printable
from tls_assets.text.cleaning import for_reading

# A host is told from a file's name, such as report.pdf, by its "www." or by the path after it.
_WITHOUT_SCHEME = re.compile(r"//\w|www\.\w|(?:[\w-]+\.)+[a-z]{2,}(?::\d+)?/", re.I)


def web_address(url: str | None) -> str | None:
    """Returns an article's address as a link's target, or None if it is not on the web, as `javascript:...` is not."""
    address = (url or "").strip()
    if _WITHOUT_SCHEME.match(address):
        address = f"https://{address.removeprefix('//')}"
    return quote(address, safe="%/:?#[]@!$&'()*+,;=") if re.match(r"https?://\S", address, re.I) else None


def prose(text: str | None) -> str:
    """Returns a text as a person should read it, without a benchmark's tokenisation or control characters."""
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
    """Fills one of the templates in `templates/`."""
    return _environment().get_template(template).render(values)
