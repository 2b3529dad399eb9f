"""To be deleted once defs/ imports short_names."""

from tls_assets.report.short_names import short_names as labels  # noqa: F401
