"""The settings that name a model and say how to reach it."""

from ipaddress import ip_address
from pathlib import Path
from typing import Literal, Self
from urllib.parse import parse_qs, urlsplit, urlunsplit

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from tls_assets.llm.types import Engine, Identity

DEFAULT_MODEL = "ibm-granite/granite-3.3-2b-instruct"
DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
PINNED_REVISIONS = {
    DEFAULT_MODEL: "707f574c62054322f6b5b04b6d075f0a8f05e0f0",
    DEFAULT_ENCODER: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
}
SMALL_CONTEXT = 4096
"""The context that any model and server can be relied on to have."""
LARGE_CONTEXT = 100_000
"""The context of a model that answers through files, or whose server doesn't state one."""


class Settings(BaseModel):
    """The base of every section of an experiment: it can't be changed, and refuses names that it doesn't know."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class ModelSettings(Settings):
    """The settings of the generator, and of a language model that judges."""

    model: str = Field(DEFAULT_MODEL, min_length=1)
    base_url: str | None = None
    engine: Literal["auto", "transformers", "openvino", "vllm"] = "auto"
    dtype: Literal["auto", "bfloat16", "float16", "float32"] = "auto"
    revision: str | None = None
    context: int | None = Field(None, ge=256)
    # The rest decide how calls travel, not what they answer, so they are in no key.
    batch: Path | None = None
    api_key_env: str = Field("TLS_API_KEY", pattern=r"^[A-Z_][A-Z0-9_]*$")
    tensor_parallel_size: int = Field(1, ge=1)
    concurrency: int = Field(16, ge=1)
    timeout: float = Field(120, gt=0)
    retries: int = Field(3, ge=0, le=20)
    max_calls: int | None = Field(None, ge=0)
    max_fallback_rate: float = Field(0.5, ge=0, le=1)

    @property
    def server(self) -> str | None:
        """The host and port that calls are sent to, or None where they go to no server."""
        return urlsplit(self.base_url).netloc.lower() if self.base_url and not self.batch else None

    @property
    def is_remote(self) -> bool:
        """Whether calls are sent to a server on another machine."""
        host = str(urlsplit(f"//{self.server or 'localhost'}").hostname)
        try:
            return not (ip_address(host).is_loopback or ip_address(host).is_unspecified)
        except ValueError:
            return not f".{host}".endswith(".localhost")

    def judging(self, generator: "ModelSettings") -> Self:
        """Returns these settings as a judge's. At another server than the generator's, it has a key of its own."""
        apart = self.server and generator.server and self.server != generator.server
        if apart and self.api_key_env == generator.api_key_env and "api_key_env" not in self.model_fields_set:
            return self.model_copy(update={"api_key_env": "TLS_JUDGE_API_KEY"})
        return self

    def own_engine(self, identity: Identity) -> Engine | None:
        """Returns None, so that the usual engine is used. `JudgeSettings` overrides this to return the matcher."""
        return None

    @field_validator("base_url")
    @classmethod
    def _is_plain_url(cls, url: str | None) -> str | None:
        if not url:
            return None
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("expected an address such as http://127.0.0.1:8000/v1")
        if parts.username or parts.password or parse_qs(parts.query, keep_blank_values=True).keys() - {"api-version"}:
            raise ValueError("settings are stored, so put the key in TLS_API_KEY and not in the address")
        # Consoles show the address of the endpoint, or of the resource alone.
        path = parts.path.rstrip("/").removesuffix("/chat/completions")
        default = "/openai/v1" if parts.hostname.endswith(".azure.com") else "/v1"
        return urlunsplit((parts.scheme, parts.netloc, path or default, parts.query, ""))

    @model_validator(mode="after")
    def _dtype_fits_the_engine(self) -> Self:
        if self.engine == "openvino" and self.dtype != "auto":
            raise ValueError('the engine "openvino" has int8 weights. For a dtype, choose "transformers" or "vllm"')
        return self
