import java.io.File;
import java.util.concurrent.ConcurrentHashMap;
import java.util.List;
import org.apache.zookeeper.ZooDefs;
import org.apache.zookeeper.server.DataTree;
import org.apache.zookeeper.server.persistence.FileTxnSnapLog;

/**
 * Edits the data directory (args[0]) of a stopped ZooKeeper. Stores stdin as /security.json, so that Solr
 * never runs without a password. Closes the sessions of a crashed Solr, whose timeout would delay the next
 * start, and drops its queued commands: their senders have had an error, and a repeat can lock a collection.
 */
class Prepare {
    static final List<String> QUEUES = List.of("/overseer/collection-queue-work", "/overseer/queue");

    public static void main(String[] args) throws Exception {
        var storage = new FileTxnSnapLog(new File(args[0]), new File(args[0]));
        var tree = new DataTree();
        storage.restore(tree, new ConcurrentHashMap<>(), (header, record, digest) -> {});
        long lastZxid = tree.lastProcessedZxid;
        for (long session : List.copyOf(tree.getSessions())) {
            for (String path : tree.getEphemerals(session)) tree.deleteNode(path, lastZxid);
        }
        for (String queue : QUEUES) {
            if (tree.getNode(queue) == null) continue;
            for (String name : tree.getChildren(queue, null, null)) tree.deleteNode(queue + "/" + name, lastZxid);
        }
        if (tree.getNode("/security.json") != null) tree.deleteNode("/security.json", lastZxid);
        tree.createNode("/security.json", System.in.readAllBytes(), ZooDefs.Ids.OPEN_ACL_UNSAFE, 0, -1, lastZxid, 0);
        storage.save(tree, new ConcurrentHashMap<>(), true);
    }
}
