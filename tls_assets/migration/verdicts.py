"""Stores the verdicts of experiments that were judged before `verdicts` was a stage."""

import json
from contextlib import suppress

from tls_assets.errors import TlsError
from tls_assets.pipeline.registry import Registry
from tls_assets.pipeline.status import publish, stored_recipes
from tls_assets.scoring.strategies import Verdicts
from tls_assets.warehouse.ledger import StageLedger, newest_labels
from tls_assets.warehouse.results import Results
from tls_assets.warehouse.workspace import Workspace


def migrate_verdicts(workspace: Workspace) -> None:
    """Enters a table of verdicts for each current table of alignments. It has no key, so the next run replaces it."""
    results, labels = Results(workspace), newest_labels(workspace)
    for partition in Registry(workspace).all():
        subject, rows = (partition.spec.name, partition.dataset), []
        entered = StageLedger(workspace, "alignments", *subject).current().values()
        for row in (row for of_topic in entered for row in of_topic if row["key"]):
            # A damaged table or configuration is made again by the next run, with its verdicts.
            with suppress(TlsError, OSError, ValueError):
                config = json.loads((workspace.root / "configs" / f"{row['config']}.json").read_bytes())
                stage = Verdicts(**{name: config["settings"]["metrics"][name] for name in ("threshold", "matching")})
                pairs = results.read("alignments", row["content"])
                # Labels gave each labeller's own counts, but overruled no verdict behind these scores.
                by_source = stage.decide(pairs, labels).select("answered_by", "matched_by")
                content = results.put("verdicts", stage.decide(pairs, []).with_columns(by_source))
                rows.append(row | {"asset": "verdicts", "key": None, "content": content, "inputs": [row["key"]]})
        if rows and not (ledger := StageLedger(workspace, "verdicts", *subject)).files():
            ledger.append(rows)
        recipes = stored_recipes(workspace, partition)
        if rows and recipes and (scoring := recipes.stages.get("metrics")):
            # A label on one of their pairs puts such scores out of date.
            scoring.reads = sorted({*scoring.reads, "labels"})
            publish(workspace, partition, recipes)
