"""Starting, stopping and inspecting the Java process of one Solr node, whose directory is `solr_home`.

The process inherits a file lock, and is running exactly as long as that is held. A pid alone is unreliable,
because it may have been reused.
"""

import fcntl
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from facetry.downloads import SolrPrograms
from facetry.errors import SetupError
from solr_config.server.diagnosis import GC_LOG_NAME, build_gc_log_flags
from solr_config.server.state import is_locked

PACKAGE_DIRECTORY = Path(__file__).parent
LOOPBACK_ADDRESS = "127.0.0.1"
STOP_TIMEOUT_SECONDS = 60.0
STARTUP_FAILURE_MESSAGE = "Could not start Solr"

# The Solr project's mitigation of CVE-2026-114938 in Java's Base64 decoder, which reads the Authorization
# header before the password is checked. Needed until MIN_JAVA_VERSION is 21.0.13.1 or later.
BASE64_MITIGATION_FLAG = "-XX:-UseBASE64Intrinsics"
JVM_FLAGS = [
    BASE64_MITIGATION_FLAG,
    # G1's write barriers and concurrent threads cost much of a build's CPU time. A young generation of a
    # tenth of the heap, not a third, saves memory. MetaspaceSize avoids full collections at the start.
    *("-XX:+UseParallelGC", "-XX:NewRatio=9", "-XX:MetaspaceSize=128m"),
    # With the default inlining, compiling Lucene takes as long as indexing thousands of papers.
    *("-XX:FreqInlineSize=100", "-XX:InlineSmallCode=1000", "-XX:MaxInlineLevel=6"),
    *(["-XX:+UseTransparentHugePages"] if sys.platform == "linux" else []),
    "-XX:-UsePerfData",
    "-XX:+ExitOnOutOfMemoryError",  # Solr's behavior after one is undefined
    "-XX:CompileCommand=quiet",
    "-XX:CompileCommand=exclude,com.github.benmanes.caffeine.cache.BoundedLocalCache::put",  # SOLR-16463
    "--add-modules=jdk.incubator.vector",
    "--enable-native-access=ALL-UNNAMED",  # lets Lucene call madvise
]
# Nothing is inherited: Solr would read SOLR_* and ZK_* variables that are set for another installation.
JVM_ENVIRONMENT = {"LC_ALL": "C.UTF-8"}
# The shell writes the pid to "$0" and exits, so that Java is detached and can outlive the current command.
DETACH_SCRIPT = '"$@" & echo $! > "$0"'


def launch_jvm(
    programs: SolrPrograms,
    solr_home: Path,
    heap_size: str,
    port: int,
    zookeeper_properties: Mapping[str, object],
) -> None:
    """Start a detached Solr node on `port`, without waiting for it to be ready.

    `zookeeper_properties` are the system properties that locate or configure ZooKeeper.
    """
    server_directory = programs.solr / "server"
    log_directory, temporary_directory = solr_home / "logs", solr_home / "tmp"
    shutil.rmtree(temporary_directory, ignore_errors=True)  # left by a crash
    for directory in (log_directory, temporary_directory):
        directory.mkdir(parents=True, exist_ok=True)
    with suppress(FileNotFoundError):  # so that the previous run's errors are not attributed to this one
        (log_directory / "solr.log").replace(log_directory / "previous.log")
    (log_directory / GC_LOG_NAME).unlink(missing_ok=True)
    properties = {
        "solr.host.advertise": LOOPBACK_ADDRESS,
        "solr.host.bind": LOOPBACK_ADDRESS,
        "solr.port.listen": port,
        "jetty.home": server_directory,
        "solr.install.dir": programs.solr,
        "solr.solr.home": solr_home,
        "solr.logs.dir": log_directory,
        "log4j.configurationFile": (PACKAGE_DIRECTORY / "log4j2.xml").as_uri(),
        "java.io.tmpdir": temporary_directory,
        "user.timezone": "UTC",
        "solr.api.v2.enabled": "false",  # unused here, and its setup is much of the start time of each core
        "solr.metrics.jvm.enabled": "false",  # they keep a flight recording running
        "zookeeper.fips-mode": "false",  # FIPS mode forbids the digest login
        **zookeeper_properties,
    }
    command = [
        *(str(programs.java), f"-Xmx{heap_size}", *JVM_FLAGS, f"-XX:ErrorFile={log_directory}/crash.log"),
        *build_gc_log_flags(log_directory),
        *(f"-D{name}={value}" for name, value in properties.items()),
        *("-jar", "start.jar", "--module=http"),
    ]
    with (
        (solr_home / "running.lock").open("ab") as lock,
        (log_directory / "console.log").open("wb") as console_log,
    ):
        fcntl.flock(lock, fcntl.LOCK_EX)
        (solr_home / "solr.pid").unlink(missing_ok=True)
        subprocess.run(
            ["/bin/sh", "-c", DETACH_SCRIPT, solr_home / "solr.pid", *command],
            cwd=server_directory,
            env=JVM_ENVIRONMENT,
            stdin=subprocess.DEVNULL,
            stdout=console_log,
            stderr=console_log,
            pass_fds=[lock.fileno()],
            start_new_session=True,  # Ctrl-C must not stop it, because other commands may be using it
        )


def is_jvm_running(solr_home: Path) -> bool:
    """Return True if the node's process exists, whether or not it is ready."""
    return is_locked(solr_home / "running.lock", fcntl.LOCK_SH)


def read_pid(solr_home: Path) -> int:
    """Return the node's process id, which is valid only while `is_jvm_running`."""
    try:
        return int((solr_home / "solr.pid").read_text())
    except FileNotFoundError, ValueError:
        raise SetupError(
            f"Solr is running in {solr_home}, but its solr.pid is missing or invalid. "
            "Stop the Java process whose command line contains that directory."
        ) from None


def terminate_jvm(solr_home: Path, signal_number: signal.Signals = signal.SIGTERM) -> bool:
    """Send the node a signal and wait for its exit, escalating to SIGKILL after a timeout.

    Return True only if it was running and shut down cleanly.
    """
    if not is_jvm_running(solr_home):
        return False
    with suppress(ProcessLookupError):
        os.kill(read_pid(solr_home), signal_number)
    deadline = time.monotonic() + STOP_TIMEOUT_SECONDS
    while is_jvm_running(solr_home):
        if time.monotonic() < deadline:
            time.sleep(0.02)
        elif signal_number == signal.SIGTERM:
            return terminate_jvm(solr_home, signal.SIGKILL)
        else:
            raise SetupError(
                f"The local Solr (process {read_pid(solr_home)}) cannot be stopped. Check its disk."
            )
    return signal_number == signal.SIGTERM


def prepare_zookeeper(programs: SolrPrograms, data_directory: Path, security_json: bytes) -> None:
    """Store `security_json` in a stopped ZooKeeper's data, and remove what a crash left: see Prepare.java."""
    class_path = "solr-webapp/webapp/WEB-INF/lib/*:lib/ext/*:lib/*"
    fast_startup_flags = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"]
    result = subprocess.run(
        [
            programs.java,
            *fast_startup_flags,
            "-cp",
            class_path,
            PACKAGE_DIRECTORY / "Prepare.java",
            data_directory,
        ],
        cwd=programs.solr / "server",
        env=JVM_ENVIRONMENT,
        input=security_json,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    if result.returncode:
        cause = _extract_root_cause(result.stdout.decode(errors="replace"))
        raise SetupError(
            f"Solr's files could not be prepared: {cause}. If they are damaged, delete "
            f"{data_directory.parent} and run `facetry reindex`, which rebuilds them from the stored papers."
        )


def has_startup_failed(solr_home: Path) -> bool:
    """Return True if the logs report a failed start. Jetty then keeps running and responds with errors."""
    return STARTUP_FAILURE_MESSAGE in _read_logs(solr_home)


def read_startup_error(solr_home: Path) -> str:
    """Return the line of the logs that best explains why the node did not start."""
    log = _read_logs(solr_home)
    if STARTUP_FAILURE_MESSAGE in log:  # later entries are only consequences of that one
        log = log[log.index(STARTUP_FAILURE_MESSAGE) :].partition("\n\n")[0]
    return _extract_root_cause(log)


def _read_logs(solr_home: Path) -> str:
    """Return the Solr log and the console output of the node's latest run."""
    log_paths = [solr_home / "logs" / name for name in ("solr.log", "console.log")]
    return "\n".join(path.read_text(errors="replace") for path in log_paths if path.exists())


def _extract_root_cause(log: str) -> str:
    """Return the last error line of a Java `log`, or else its last line."""
    lines = [line for line in log.splitlines() if line.strip() and not line.startswith(("\t", "WARNING"))]
    error_lines = [line for line in lines if re.search(r"\w(Exception|Error)|ERROR", line)]
    return (error_lines or lines or ["it left no message"])[-1].removeprefix("Caused by: ")[:300].rstrip(". ")
