"""A SolrCloud of two nodes on loopback: the local Solr, and a second JVM that joins its ZooKeeper."""

import signal
from contextlib import contextmanager

from facetry.downloads import install_solr
from solr_config.connection import connect_to_solr
from solr_config.server import jvm
from solr_config.server.startup import create_local_client, find_free_port, wait_until_ready
from solr_config.server.state import ServerState, load_state
from tests.polling import wait_until


class TwoNodeCluster:
    """`solr` is a client of the first node; `url` is its URL with credentials, for FACETRY_SOLR_URL."""

    def __init__(self, settings, solr):
        self.solr = solr
        self.url = solr.url.replace("://", "://{}:{}@".format(*solr.credentials))
        self._settings = settings
        self._second_home = settings.home / "solr-2"
        self._second_port = find_free_port()

    def start_second_node(self):
        """Start the second node, and wait until its replicas have recovered."""
        first_home = self._settings.home / "solr"
        state = load_state(first_home)
        zookeeper_properties = {
            "zkHost": f"{jvm.LOOPBACK_ADDRESS}:{state.zookeeper_port}",
            "zkClientTimeout": 8000,  # how long a killed node still counts as live
            "java.security.auth.login.config": first_home / "jaas.conf",
        }
        self.wait_for_live_nodes(1)
        programs = install_solr(self._settings.cache)
        jvm.launch_jvm(
            programs, self._second_home, self._settings.solr_heap, self._second_port, zookeeper_properties
        )
        wait_until_ready(
            create_local_client(ServerState(state.passwords, self._second_port)), self._second_home
        )
        self.wait_for_live_nodes(2)

    def kill_second_node(self):
        """Send SIGKILL. The cluster detects it some seconds later: see `wait_for_live_nodes`."""
        jvm.terminate_jvm(self._second_home, signal.SIGKILL)

    def wait_for_live_nodes(self, node_count):
        """Wait up to a minute until the cluster reports exactly `node_count` live nodes."""
        has_node_count = wait_until(lambda: self._count_live_nodes() == node_count, 60, interval_seconds=0.2)
        assert has_node_count, f"the cluster never had {node_count} live nodes"

    def _count_live_nodes(self):
        status = self.solr.call_admin_api("collections", {"action": "CLUSTERSTATUS"})
        return len(status["cluster"]["live_nodes"])


@contextmanager
def start_two_node_cluster(settings):
    """Yield a `TwoNodeCluster`. Use a separate home, as new collections get replicas on both nodes."""
    with connect_to_solr(settings) as solr:
        cluster = TwoNodeCluster(settings, solr)
        try:
            cluster.start_second_node()
            yield cluster
        finally:
            cluster.kill_second_node()
