package org.pbshook.worker;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.pbshook.files.PbsConf;
import org.pbshook.model.Cluster;
import org.pbshook.model.Event;
import org.pbshook.model.PbsObject;
import org.pbshook.pbs.LibPbs;
import org.pbshook.pbs.LiveCluster;
import org.pbshook.pbs.LiveFacts;
import org.pbshook.pbs.ObjectScanner;
import org.pbshook.protocol.CacheHints;
import org.pbshook.protocol.CacheReport;
import org.pbshook.protocol.Message;
import org.pbshook.protocol.RemoteCluster;
import org.pbshook.worker.cache.CacheRefresher;
import org.pbshook.worker.cache.ClusterCache;
import org.pbshook.worker.cache.OutdatedResources;
import org.pbshook.worker.cache.WarmUpCache;

/** A worker's cluster cache. Only the worker that answers the server ever starts one. */
final class WorkerCache {
    private final WarmUpCache warmUpCache = new WarmUpCache();
    private @Nullable Started started;

    private record Started(ClusterCache cache, CacheRefresher refresher) {}

    /** @param awaitLoad whether to return only once the objects are loaded */
    void keep(CacheHints hints, boolean awaitLoad) {
        Started live = started == null ? start() : started;
        started = live;
        synchronized (live.cache()) {
            live.cache().setWanted(hints.kinds(), hints.attributes());
        }
        if (awaitLoad) {
            live.refresher().catchUp();
        }
    }

    CacheReport report() {
        return started == null ? CacheReport.NONE : locked(started.cache()::report);
    }

    /** The cluster as the hooks of one event see it. */
    Cluster clusterFor(Event event, Message.CacheUse use, RemoteCluster server) {
        return switch (use) {
            case NONE -> server;
            case WARM_UP -> warmUpCache.forEvent(server);
            case LIVE -> started == null ? server : cachedCluster(started.cache(), event, server);
        };
    }

    /** Keeps the background refresher from changing the cache during the work. */
    <T> T locked(Supplier<T> work) {
        synchronized (started == null ? this : started.cache()) {
            return work.get();
        }
    }

    private static Cluster cachedCluster(ClusterCache cache, Event event, RemoteCluster server) {
        Optional<String> job = Optional.ofNullable(event.objects().get("job")).map(PbsObject::name);
        synchronized (cache) {
            return cache.forEvent(server, server::fetch, job);
        }
    }

    private static Started start() {
        try {
            return start(PbsConf.load(System.getenv()));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Started start(PbsConf conf) throws IOException {
        ClusterCache cache = new ClusterCache(conf.home());
        LiveFacts facts = new LiveFacts(conf);
        ObjectScanner server = new OutdatedResources(new LiveCluster(new LibPbs(conf), facts), () -> {
            facts.refresh();
            return facts.get().resources();
        });
        CacheRefresher refresher = new CacheRefresher(cache, server, System::nanoTime);
        refresher.start();
        return new Started(cache, refresher);
    }
}
