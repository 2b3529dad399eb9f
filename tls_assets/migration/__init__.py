"""Brings a workspace that an earlier release stored to today's format. No other code knows of old formats.

Each step leaves alone what it has done, so a migration that was cut short goes on where it stopped.
"""

import logging

from tls_assets.files import Location, write_json
from tls_assets.warehouse.workspace import FORMAT, Workspace, stored_format, workspace_path

log = logging.getLogger(__name__)


def migrate(root: Location | None) -> None:
    """Migrates the workspace at `root`, if there is one and it has an earlier format."""
    path = workspace_path(root)
    if (stored_format(path) or FORMAT) >= FORMAT:
        return
    from tls_assets.migration import format_2, format_3

    workspace = Workspace(path, migrating=True)
    log.info(f"Bringing {path} to format {FORMAT}. Earlier releases will no longer open it.")
    with workspace.lock("datasets"):
        for number, step in ((2, format_2.migrate), (3, format_3.migrate)):
            if (stored_format(path) or FORMAT) < number:
                step(workspace)
                write_json(path / "workspace.json", {"format": number})
