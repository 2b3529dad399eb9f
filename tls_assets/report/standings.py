"""To be deleted once defs/ imports HEADLINE and TITLES."""

from tls_assets.metrics.averaging import HEADLINE, TITLES

METRICS = {metric: TITLES[metric] for metric in HEADLINE}
