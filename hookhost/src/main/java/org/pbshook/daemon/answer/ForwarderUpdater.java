package org.pbshook.daemon.answer;

import java.io.IOException;
import java.nio.file.Files;
import java.util.Optional;
import org.pbshook.files.PbsConf;
import org.pbshook.forwarder.Forwarder;
import org.pbshook.forwarder.ForwarderSettings;
import org.pbshook.hook.HookSet;
import org.pbshook.pbs.PbsClient;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Replaces a forwarder of another version. It does so only once, since a later one will be a successor's. */
public final class ForwarderUpdater {
    private static final Logger LOG = LoggerFactory.getLogger(ForwarderUpdater.class);

    private final PbsClient pbsClient;
    private final PbsConf conf;
    private volatile boolean done;

    public ForwarderUpdater(PbsClient pbsClient, PbsConf conf) {
        this.pbsClient = pbsClient;
        this.conf = conf;
    }

    /** Allows one more update, for when this daemon takes the socket back from a successor that died. */
    public void reset() {
        done = false;
    }

    public synchronized void update(HookSet hooks) throws IOException {
        if (!done) {
            Forwarder forwarder = new Forwarder(pbsClient, conf);
            if (Files.exists(Forwarder.storedFile(conf, Forwarder.NAME, "PY")) && !forwarder.isCurrent()) {
                forwarder.install(ForwarderSettings.of(hooks), Optional.empty());
                LOG.info("replaced the forwarder with this version's");
            }
            done = true;
        }
    }
}
