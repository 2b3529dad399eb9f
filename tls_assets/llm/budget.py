"""The limits on how many calls one run may make."""

from dataclasses import dataclass

from tls_assets.errors import ModelError
from tls_assets.llm.settings import ModelSettings


class OverBudget(ModelError):
    """A run needs more calls to remote servers than its budget has left."""


@dataclass
class Budget:
    """Counts a run's calls to all of its models, against `max_calls` and against a limit for remote servers."""

    most_remote: int | None = None
    calls: int = 0
    remote_calls: int = 0

    def allow(self, settings: ModelSettings, wanted: int, label: str) -> int:
        """Returns how many of the wanted calls may be made now, or stops the run."""
        if settings.is_remote and self.most_remote is not None and self.remote_calls + wanted > self.most_remote:
            raise OverBudget(
                f"{label}: needs {wanted} more calls to {settings.server}, "
                f"and this run may make only {self.most_remote} to remote servers"
            )
        if settings.max_calls is not None and self.calls >= settings.max_calls:
            raise ModelError(
                f"{label}: stopped at `max_calls` = {settings.max_calls}, with {wanted} more needed here. "
                "Every answer is kept: run it again to go on, or raise the limit"
            )
        return wanted if settings.max_calls is None else settings.max_calls - self.calls

    def spend(self, settings: ModelSettings) -> None:
        """Counts one call."""
        self.calls += 1
        self.remote_calls += settings.is_remote
