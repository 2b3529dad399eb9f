"""Sends single HTTP requests to a server, and tells the kinds of failure apart."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import parse_qsl, urlsplit

import httpx

from tls_assets.errors import ModelError
from tls_assets.llm.server.completions import FILTERED, OVERFLOWED
from tls_assets.llm.settings import ModelSettings
from tls_assets.llm.types import Json

_TIMED_OUT = re.compile(r"took too long|timed out|time-?out", re.I)


class ServerError(ModelError):
    """A request that failed. `status` is 0 where no answer came, and `text` is what the server said."""

    def __init__(self, message: str, status: int = 0, text: str = "", wait: float | None = None) -> None:
        super().__init__(message)
        self.status, self.text, self.wait = status, text, wait

    @property
    def filtered(self) -> bool:
        """Whether a content filter refused the prompt."""
        return self.status in (400, 403, 422, 451) and bool(FILTERED.search(self.text))

    @property
    def overflowed(self) -> bool:
        """Whether the prompt was too long."""
        return self.status == 413 or bool(OVERFLOWED.search(self.text))

    @property
    def may_pass(self) -> bool:
        """Whether the same request may be answered later."""
        if self.status == 429:
            return "insufficient_quota" not in self.text
        # Some proxies report their own time-out as a bad request.
        proxied = self.status == 400 and not self.filtered and bool(_TIMED_OUT.search(self.text))
        return proxied or self.status in (0, 408, 409) or self.status >= 500


class Connection:
    """An HTTP client for one server. It follows no redirect, which would take the prompts elsewhere."""

    def __init__(self, settings: ModelSettings) -> None:
        self.settings = settings
        self._key = os.environ.get(settings.api_key_env, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise ModelError(f"{settings.api_key_env} holds characters that no key has. Copy the key again")
        url = urlsplit(str(settings.base_url))
        base = f"{url.scheme}://{url.netloc}{url.path}"
        self.root = base.removesuffix("/v1")
        """The address under which Ollama and llama.cpp have APIs of their own."""
        headers = {"Authorization": f"Bearer {self._key or 'none'}"}
        if url.path.startswith("/openai/deployments/"):
            headers["api-key"] = self._key  # Azure's addresses for one deployment take the key in this header alone.
        if f".{url.hostname}".endswith(".api.openai.com"):
            headers |= _openai_headers()
        # A client that is given a transport takes no proxy from the environment.
        direct = None if settings.is_remote else httpx.HTTPTransport()
        self._client = httpx.Client(base_url=base, params=dict(parse_qsl(url.query)), headers=headers, transport=direct)

    def send(self, path: str, body: Json | None = None) -> Json:
        """Posts a body, or else gets the path, and returns the JSON that the server answers."""
        timeout = self.settings.timeout if body else min(self.settings.timeout, 10)
        try:
            response = self._client.request("POST" if body else "GET", path, json=body, timeout=timeout)
            if not response.is_success:
                raise self._answered(response.status_code, response.text, response.headers)
            answer = response.json()
        except httpx.TimeoutException:
            raise self._error("gave no answer within its `timeout`") from None
        except httpx.HTTPError:
            raise self._error("can't be reached") from None
        except ValueError:
            raise self.unreadable() from None
        match answer:
            # OpenRouter sends its status before the model starts, so a later failure comes inside a 200.
            case {"choices": [{"error": failure}]} | {"error": failure} if failure:
                code = str(failure.get("code") if isinstance(failure, dict) else "")
                raise self._answered(int(code) if code.isdecimal() else 502, str(failure), {})
            case dict():
                return answer
        raise self.unreadable()

    def unreadable(self) -> ServerError:
        """Returns the error for an answer that is not in OpenAI's protocol."""
        return self._error("sent something that is not an OpenAI-style answer", 200)

    def close(self) -> None:
        """Closes the sockets."""
        self._client.close()

    def _answered(self, status: int, text: str, headers: Mapping[str, str]) -> ServerError:
        # Servers echo headers in their errors.
        text = " ".join((text.replace(self._key, "***") if self._key else text).split())
        cause, variable = f"answered {status}: {headers.get('location') or text[:300]}", self.settings.api_key_env
        if status in (401, 403) and self._key:
            cause = f"refused the key in {variable}. It {cause}"
        elif status in (401, 403):
            cause = f"needs a key, and {variable} is not set. It {cause}"
        return self._error(cause, status, text, _asked_wait(headers))

    def _error(self, cause: str, status: int = 0, text: str = "", wait: float | None = None) -> ServerError:
        return ServerError(f"the server at {self.settings.base_url} {cause}", status, text, wait)


def _openai_headers() -> dict[str, str]:
    """Returns the headers that OpenAI's own client takes from the environment."""
    lines = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
    lines += [f"OpenAI-Organization: {os.environ.get('OPENAI_ORG_ID', '')}"]
    lines += [f"OpenAI-Project: {os.environ.get('OPENAI_PROJECT_ID', '')}"]
    return {name.strip(): value.strip() for name, _, value in (line.partition(":") for line in lines) if value.strip()}


def _asked_wait(headers: Mapping[str, str]) -> float | None:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(ValueError):
            return max(0, float(headers.get(name, "")) * unit)
    return None
