"""Starting the local Solr for its first user and stopping it after its last.

Each process that uses Solr holds a shared lock on users.lock. A killed process holds no lock, so the next
user reuses and then stops the Solr that it left. Only the holder of control.lock starts or stops Solr.
"""

import fcntl
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from facetry.downloads import get_solr_installation_name, install_solr
from facetry.errors import InputError, SetupError, SolrError
from facetry.progress import print_message
from facetry.settings import Settings
from solr_config.client import SolrClient
from solr_config.server import jvm, security
from solr_config.server.diagnosis import describe_resource_shortage, monitor_heap
from solr_config.server.startup import create_local_client, launch_solr, wait_until_ready
from solr_config.server.state import ServerState, is_locked, load_state, lock_file, save_state


class AdminLogin(NamedTuple):
    """The URL of Solr's admin UI, and read-only credentials for it."""

    url: str
    user: str
    password: str


@contextmanager
def acquire_local_solr(settings: Settings) -> Iterator[SolrClient]:
    """Yield a client of the local Solr, starting it if needed. On exit, stop it unless pinned or in use."""
    usage_lock = ExitStack()
    try:
        with _acquire_control_lock(settings) as solr_home:
            _restart_if_outdated(settings, solr_home)
            state = _ensure_ready(settings, solr_home)
            usage_lock.enter_context(lock_file(solr_home / "users.lock", fcntl.LOCK_SH))
        with monitor_heap(solr_home):
            yield create_local_client(state)
    except SolrError as error:
        if advice := describe_resource_shortage(_get_solr_home(settings)):
            raise type(error)(f"{str(error).rstrip('.')}. {advice}") from None
        raise
    finally:
        usage_lock.close()
        stop_solr_if_unused(settings)


def stop_solr_if_unused(settings: Settings) -> None:
    """Stop the local Solr, unless it is pinned or a process is inside `acquire_local_solr`."""
    if _get_solr_home(settings).is_dir():
        with _acquire_control_lock(settings) as solr_home:
            if not load_state(solr_home).is_pinned and not _is_in_use(solr_home):
                _stop_node(solr_home)


def start_solr(settings: Settings) -> None:
    """Start the local Solr if needed, and keep it running until `stop_solr`."""
    _require_local_solr(settings)
    with acquire_local_solr(settings), _acquire_control_lock(settings) as solr_home:
        save_state(solr_home, load_state(solr_home), is_pinned=True)


def stop_solr(settings: Settings) -> None:
    """Stop the local Solr, with a warning if another command is using it."""
    _require_local_solr(settings)
    if not _get_solr_home(settings).is_dir():
        return
    with _acquire_control_lock(settings) as solr_home:
        if _is_in_use(solr_home):
            print_message("Another Facetry command is using Solr, and will fail until `facetry solr start`.")
        _stop_node(solr_home)


def is_solr_running(settings: Settings) -> bool:
    """Return True if the local Solr of `settings.home` has a process."""
    return jvm.is_jvm_running(_get_solr_home(settings))


def restart_solr_if_crashed(settings: Settings) -> None:
    """Restart a crashed local Solr on the same port. Call it every few seconds, inside `connect_to_solr`.

    It does nothing after `stop_solr`. It raises `SetupError` if Solr cannot start; the next call retries.
    """
    if settings.solr_url or is_solr_running(settings):
        return
    with _acquire_control_lock(settings) as solr_home:
        if _is_in_use(solr_home) and load_state(solr_home).phase in ("starting", "ready"):
            print_message(f"Solr has exited. {describe_resource_shortage(solr_home)}".strip())
            _ensure_ready(settings, solr_home)


def get_admin_login(settings: Settings) -> AdminLogin:
    """Return the admin UI's URL and a read-only login. If nothing is using Solr, call `start_solr` first."""
    _require_local_solr(settings)
    with _acquire_control_lock(settings) as solr_home:
        state = _ensure_ready(settings, solr_home) if _is_in_use(solr_home) else None
    if state is None:
        start_solr(settings)
        print_message("Solr keeps running until `facetry solr stop`.")
        state = load_state(solr_home)
    return AdminLogin(f"{create_local_client(state).url}/", security.READER_USER, state.passwords.reader)


def _require_local_solr(settings: Settings) -> None:
    """Raise `InputError` if `settings` select a remote Solr."""
    if settings.solr_url:
        raise InputError(
            "FACETRY_SOLR_URL is set, so Facetry runs no Solr of its own. Unset it to manage the local one."
        )


def _get_solr_home(settings: Settings) -> Path:
    """Return the directory of the local Solr's indexes, logs, state and locks."""
    return settings.home / "solr"


def _is_in_use(solr_home: Path) -> bool:
    """Return True if any process is inside `acquire_local_solr`."""
    return is_locked(solr_home / "users.lock")


@contextmanager
def _acquire_control_lock(settings: Settings) -> Iterator[Path]:
    """Create Solr's directory if needed, and yield it while holding the exclusive right to start and stop."""
    solr_home = _get_solr_home(settings)
    try:
        settings.home.mkdir(0o700, parents=True, exist_ok=True)
        solr_home.mkdir(0o700, exist_ok=True)
        solr_home.chmod(0o700)  # copying the directory may have changed its mode
        with lock_file(solr_home / "control.lock"):
            yield solr_home
    except OSError as error:
        raise SetupError(
            f"Cannot run Solr: {error.strerror} ({error.filename or solr_home}). FACETRY_HOME and "
            "FACETRY_CACHE must be directories that you own, on a disk with free space."
        ) from None


def _restart_if_outdated(settings: Settings, solr_home: Path) -> None:
    """Replace a running Solr of other versions than the required ones, unless a command is using it.

    Needs the control lock. A pinned Solr stays pinned.
    """
    state = load_state(solr_home)
    if state.installation == get_solr_installation_name() or not jvm.is_jvm_running(solr_home):
        return
    if _is_in_use(solr_home):
        print_message("An outdated Solr is in use. Restart the other Facetry commands to update it.")
        return
    install_solr(settings.cache)  # before the stop, in case the download fails
    _stop_node(solr_home)
    stopped_state = replace(load_state(solr_home), is_pinned=state.is_pinned)
    launch_solr(settings, solr_home, stopped_state, require_same_port=False)


def _ensure_ready(settings: Settings, solr_home: Path) -> ServerState:
    """Start Solr if needed, wait until it is ready, and return its state. Needs the control lock."""
    state = load_state(solr_home)
    was_stopped_cleanly = state.phase == "stopped"
    if state.phase in ("stopping", "stopped"):
        jvm.terminate_jvm(solr_home)  # completes an interrupted stop
    if not jvm.is_jvm_running(solr_home):
        is_in_use = _is_in_use(solr_home)
        # The pin is dropped after a reboot, but kept after a crash under a running portal.
        state = replace(state, is_pinned=state.is_pinned and is_in_use)
        state = launch_solr(settings, solr_home, state, require_same_port=is_in_use)
    if state.phase == "ready":
        return state
    try:
        wait_until_ready(create_local_client(state), solr_home)
    except SetupError:
        if not was_stopped_cleanly:
            raise
        # Retry once, now with crash recovery: the stop may have left a ZooKeeper session open, or another
        # program may have bound the port first.
        return _ensure_ready(settings, solr_home)
    return save_state(solr_home, state, phase="ready")


def _stop_node(solr_home: Path) -> None:
    """Stop Solr and record that in its state. Needs the control lock.

    Write errors are ignored so that it works on a full disk. The next start then recovers as from a crash.
    """
    state = load_state(solr_home)
    if state.phase != "stopped":
        with suppress(OSError):
            save_state(solr_home, state, phase="stopping", is_pinned=False)
    if jvm.terminate_jvm(solr_home) and state.phase == "ready":
        with suppress(OSError):
            save_state(solr_home, state, phase="stopped", is_pinned=False)
