"""Names the stories that are set aside, and imports the benchmarks. It uses only what every release offers."""

from pathlib import Path

from shared import data

import tls_assets

HERE = Path(__file__).parent
ENTITIES = ("entities", "entities-large", "entities-varied")
INVENTED = {"tarrowick": ["tarrowick"], "harrowmere": None}
"""The invented stories, with their keywords."""
ASIDE = {
    "t17": ["egypt", "haiti", "mj"],
    "entities": [
        *("Chris_Brown", "Dominique_Strauss-Kahn", "Hassan_Rouhani", "John_Boehner", "Nawaz_Sharif", "Steve_Jobs"),
        *("Lance_Armstrong", "Marco_Rubio"),
    ],
    **{name: [name] for name in INVENTED},
}
"""Every third topic by name of T17 and of the first 17 of ENTITIES, two of the four varied ones, and the invented."""
UNJUDGED = {"judge.enabled": False, "judge.trace": False}
SHORT = {"task.dates": 25, "task.sentences": 1}


def import_stories(workspace: Path) -> None:
    """Imports T17, 21 topics of ENTITIES and the invented stories into a workspace, unless it exists."""
    if workspace.exists():
        return
    tls_assets.import_dataset(data("t17-raw"), "t17", keywords=data("t17-keywords.json"), workspace=workspace)
    for folder in ENTITIES:
        tls_assets.import_dataset(data(folder), "entities", add=folder != "entities", workspace=workspace)
    for name, keywords in INVENTED.items():
        path = HERE / "invented" / f"{name}.jsonl"
        tls_assets.import_dataset(path, name, keyword=keywords, topic=name, workspace=workspace)
