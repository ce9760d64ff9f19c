"""Starting the local Solr in a new or existing directory, and waiting until its collections respond."""

import hashlib
import random
import re
import signal
import socket
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from facetry.downloads import get_solr_installation_name, install_solr
from facetry.errors import InputError, SetupError, SolrError
from facetry.progress import print_message
from facetry.settings import Settings
from facetry.system_errors import MIN_FREE_DISK_MB, get_free_megabytes
from solr_config.client import SolrClient, SolrParams, SolrResponse
from solr_config.server import jvm, security
from solr_config.server.diagnosis import is_heap_exhausted
from solr_config.server.state import ServerState, save_state, write_private_file

PORT_RANGE = range(20000, 32000)  # below the ephemeral ports, which outgoing connections use
RETAINED_SNAPSHOT_COUNT = 3
START_TIMEOUT_SECONDS = 300.0
RECOVERY_TIMEOUT_SECONDS = 60.0
PROBE_TIMEOUT_SECONDS = 10.0


def create_local_client(state: ServerState) -> SolrClient:
    """Return a client with write access to the local Solr that `state` describes."""
    url = f"http://{jvm.LOOPBACK_ADDRESS}:{state.port}/solr"
    return SolrClient(url, (security.WRITER_USER, state.passwords.writer))


def launch_solr(
    settings: Settings, solr_home: Path, state: ServerState, require_same_port: bool
) -> ServerState:
    """Start Solr with an embedded ZooKeeper and return the saved new state, without waiting for readiness.

    Set `require_same_port` if running commands still use the port in `state`.
    """
    if not re.fullmatch(r"[1-9]\d*[mMgG]", settings.solr_heap):
        raise InputError(f"FACETRY_SOLR_HEAP must look like 2g or 512m, not {settings.solr_heap!r}.")
    programs = install_solr(settings.cache)
    if (free_mb := get_free_megabytes(solr_home)) < MIN_FREE_DISK_MB:
        raise SetupError(
            f"The disk of {settings.home} is full ({free_mb} MB free), so Solr cannot start. "
            "Free some space, or move that directory and set FACETRY_HOME."
        )
    port = find_free_port(state.port)
    if require_same_port and state.port not in (0, port):
        raise SetupError(
            f"Another program has taken port {state.port}, where running Facetry commands expect Solr. "
            "Stop that program, or restart those commands."
        )
    zookeeper_port = find_free_port(state.zookeeper_port, excluded_port=port)
    print_message("Starting Solr.")
    security_json = security.build_security_json(state.passwords)
    security_digest = hashlib.sha256(security_json).hexdigest()
    data_directory = solr_home / "zoo_data"
    has_snapshot = any(data_directory.glob("*/snapshot.*[0-9a-f]"))
    if state.phase != "stopped" or state.security_digest != security_digest or not has_snapshot:
        jvm.prepare_zookeeper(programs, data_directory, security_json)
    _prune_zookeeper_data(data_directory)
    zookeeper_properties = _configure_zookeeper(solr_home, zookeeper_port, state.passwords)
    state = save_state(
        solr_home,
        state,
        port=port,
        zookeeper_port=zookeeper_port,
        security_digest=security_digest,
        installation=get_solr_installation_name(),
        phase="starting",
    )
    jvm.launch_jvm(programs, solr_home, settings.solr_heap, port, zookeeper_properties)
    return state


def _configure_zookeeper(solr_home: Path, port: int, passwords: security.Passwords) -> dict[str, object]:
    """Write the configuration files of the embedded ZooKeeper, and return its system properties."""
    write_private_file(solr_home / "jaas.conf", security.build_jaas_config(passwords))
    write_private_file(
        solr_home / "zoo.cfg",
        "tickTime=2000\ninitLimit=10\nsyncLimit=5\nadmin.enableServer=false\n"
        f"clientPort={port}\nclientPortAddress={jvm.LOOPBACK_ADDRESS}\n".encode(),
    )
    return {
        "solr.zookeeper.server.enabled": "true",
        "java.security.auth.login.config": solr_home / "jaas.conf",
        "zookeeper.authProvider.1": "org.apache.zookeeper.server.auth.SASLAuthenticationProvider",
        "zookeeper.sessionRequireClientSASLAuth": "true",
        "zookeeper.preAllocSize": 256,  # KB for each start, instead of 64 MB
    }


def _prune_zookeeper_data(data_directory: Path) -> None:
    """Delete old snapshots and logs. Each start adds both, and an embedded ZooKeeper never deletes them."""

    def list_files(stem: str) -> list[tuple[int, Path]]:
        """Return (transaction id, path) for the files named `stem`.<hexadecimal id>, oldest first."""
        paths = (
            path for path in data_directory.glob(f"*/{stem}.*") if re.fullmatch(r"\w+\.[\da-f]+", path.name)
        )
        return sorted((int(path.suffix[1:], 16), path) for path in paths)

    snapshots = list_files("snapshot")
    oldest_retained_id, _ = snapshots[-RETAINED_SNAPSHOT_COUNT:][0]
    # A log is named after its first transaction, so the last log to start before a snapshot is needed.
    older_logs = [(log_id, path) for log_id, path in list_files("log") if log_id <= oldest_retained_id]
    for _, path in snapshots[:-RETAINED_SNAPSHOT_COUNT] + older_logs[:-1]:
        path.unlink()


def find_free_port(preferred_port: int = 0, excluded_port: int = 0) -> int:
    """Return `preferred_port` if it is free on the loopback interface, or else a random free port."""
    for port in [preferred_port, *random.SystemRandom().sample(PORT_RANGE, 100)]:
        with socket.socket() as probe:
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)  # as Java does
            try:
                probe.bind((jvm.LOOPBACK_ADDRESS, port))
            except OSError:
                continue
        if port not in (0, excluded_port):
            return port
    raise SetupError(
        f"Solr cannot listen on {jvm.LOOPBACK_ADDRESS}: "
        f"no port from {PORT_RANGE[0]} to {PORT_RANGE[-1]} is free."
    )


def wait_until_ready(solr: SolrClient, solr_home: Path) -> None:
    """Wait until the node's collections respond. If it fails to start, kill it and raise `SetupError`.

    A damaged collection causes only a warning, because rebuilding it needs a running Solr.
    """
    core_status: SolrResponse = {}

    def has_loaded_cores() -> bool:
        """Update `core_status`, and return True if every core on disk is open or has failed to open."""
        core_status.update(send_admin_probe(solr, "cores", {"action": "STATUS", "indexInfo": "false"}))
        open_cores = {name for name, core in core_status["status"].items() if "cloud" in core}
        # Solr responds before it has discovered its cores, so they are listed from the disk.
        cores_on_disk = {path.parent.name for path in solr_home.glob("*/core.properties")}
        return cores_on_disk <= {*open_cores, *core_status["initFailures"]}

    def can_query_collections() -> bool:
        """Return True if every collection responds to a query, and raise `SolrError` otherwise."""
        send_admin_probe(solr, "info/health", {"requireHealthyCores": "true"})
        for core in core_status["status"].values():
            solr.select(core["cloud"]["collection"], {"q": "*:*", "rows": 0}, PROBE_TIMEOUT_SECONDS)
        return True

    is_loaded = _poll_until(has_loaded_cores, solr_home, START_TIMEOUT_SECONDS)
    is_healthy = is_loaded and _poll_until(can_query_collections, solr_home, RECOVERY_TIMEOUT_SECONDS)
    log_directory = solr_home / "logs"
    if (has_failed := _has_node_failed(solr_home)) or not is_loaded:
        timeout_message = f"it was not ready in {START_TIMEOUT_SECONDS:.0f} seconds"
        cause = jvm.read_startup_error(solr_home) if has_failed else timeout_message
        cause = "its heap is too small" if is_heap_exhausted(solr_home) else cause
        jvm.terminate_jvm(solr_home, signal.SIGKILL)
        raise SetupError(
            f"Solr did not start: {cause}. Its logs are in {log_directory}. "
            "If memory is the cause, change FACETRY_SOLR_HEAP; otherwise run the command again."
        )
    if not is_healthy or core_status["initFailures"]:
        print_message(
            f"Part of Solr's data cannot be opened (see {log_directory}). `facetry reindex` rebuilds it."
        )


def _has_node_failed(solr_home: Path) -> bool:
    """Return True if the node's process has exited, has logged a failed start or has no heap left."""
    return (
        not jvm.is_jvm_running(solr_home) or jvm.has_startup_failed(solr_home) or is_heap_exhausted(solr_home)
    )


def _poll_until(condition: Callable[[], bool], solr_home: Path, timeout_seconds: float) -> bool:
    """Return True once `condition` holds, or False if the node fails or time runs out. Ignore Solr errors."""
    deadline = time.monotonic() + timeout_seconds
    while not _has_node_failed(solr_home) and time.monotonic() < deadline:
        with suppress(SolrError):
            if condition():
                return True
        time.sleep(0.1)
    return False


def send_admin_probe(solr: SolrClient, api: str, params: SolrParams) -> SolrResponse:
    """Call an admin API of `solr` with a short timeout, and return its response."""
    return solr.call_admin_api(api, params, timeout_seconds=PROBE_TIMEOUT_SECONDS)
