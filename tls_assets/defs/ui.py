"""What `tls ui` runs: Dagster's web server and daemon, on a workspace."""

import logging
import os
import runpy
import signal
import socket
import sys
from typing import Any

from dagster._cli import dev

from tls_assets.defs.instance import MODULE, dagster_home, open_instance
from tls_assets.defs.partitions import offer_presets
from tls_assets.defs.resources import automatic_calls
from tls_assets.defs.stopping import clear_dead_runs
from tls_assets.errors import TlsError
from tls_assets.warehouse.catalogue import ensure_catalogue
from tls_assets.warehouse.workspace import Workspace

log = logging.getLogger(__name__)


def serve(workspace: Workspace, port: int) -> None:
    """Serves the UI on loopback until it is interrupted. What Dagster prints goes to a file."""
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise TlsError(f"port {port} can't be used ({cause}). Choose another with --port") from None
    ensure_catalogue(workspace)
    with open_instance(workspace) as instance:
        clear_dead_runs(instance)
        offer_presets(workspace, instance)
    home = dagster_home(workspace)
    os.environ |= {"DAGSTER_HOME": str(home), "TLS_WORKSPACE": str(workspace.root), "PYTHONWARNINGS": "ignore"}
    log.info(f"Starting the UI at http://127.0.0.1:{port}. Ctrl-C stops it. Its log is {home / 'ui.log'}")
    log.info(
        f"Experiments are re-evaluated as they change, with at most {automatic_calls()} remote calls for a change."
    )
    interruptions = []

    def interrupt(*_: object) -> None:
        interruptions.append(True)
        raise KeyboardInterrupt

    # This also undoes the ignored SIGINT that a script's background job inherits.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, interrupt)
    terminal = os.dup(2)
    with (home / "ui.log").open("wb") as file:
        for stream in (1, 2):
            os.dup2(file.fileno(), stream)
    try:
        _run_dagster(port)
    except SystemExit:
        if not interruptions:
            raise TlsError(f"the UI has stopped by itself. {home / 'ui.log'} says why") from None
    finally:
        os.dup2(terminal, 2)


def _run_dagster(port: int) -> None:
    """Runs `dagster dev` with our guarded web server. Dagster has no setting for that, so its command is rewritten."""
    start = dev.open_ipc_subprocess

    def start_guarded(command: list[str], **options: Any) -> Any:
        return start(["tls_assets.defs.guard" if part == "dagster_webserver" else part for part in command], **options)

    dev.open_ipc_subprocess = start_guarded  # type: ignore[assignment]
    address = ["--host", "127.0.0.1", "--port", str(port)]
    sys.argv = ["dagster", "dev", "--module-name", MODULE, *address, "--log-level", "warning"]
    runpy.run_module("dagster", run_name="__main__")
