package org.pbshook.worker;

import java.io.IOException;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.pbshook.files.PbsConf;
import org.pbshook.model.Cluster;
import org.pbshook.model.Event;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.pbs.LibPbs;
import org.pbshook.pbs.LiveCluster;
import org.pbshook.pbs.LiveFacts;
import org.pbshook.pbs.ObjectScanner;
import org.pbshook.protocol.CacheReport;
import org.pbshook.protocol.Message;
import org.pbshook.protocol.RemoteCluster;
import org.pbshook.worker.cache.CacheRefresher;
import org.pbshook.worker.cache.CachedAttributes;
import org.pbshook.worker.cache.ClusterCache;
import org.pbshook.worker.cache.OutdatedResources;

/** A worker's view of the cluster. Only a worker that answers the server ever starts one. */
final class WorkerCache {
    private @Nullable ClusterCache cache;
    private @Nullable CacheRefresher refresher;

    void keep(Set<ObjectKind> kinds, boolean now) throws IOException {
        if (cache == null) {
            PbsConf conf = PbsConf.load(System.getenv());
            cache = new ClusterCache(conf.home());
            LiveFacts facts = new LiveFacts(conf);
            ObjectScanner server = new OutdatedResources(new LiveCluster(new LibPbs(conf), facts), () -> {
                facts.refresh();
                return facts.get().resources();
            });
            refresher = new CacheRefresher(cache, server, System::nanoTime);
            refresher.start();
        }
        synchronized (cache) {
            cache.want(kinds);
        }
        if (now) {
            refresher.catchUp();
        }
    }

    CacheReport report() {
        return cache == null ? CacheReport.NONE : undisturbed(cache::report);
    }

    Cluster during(Event event, RemoteCluster server) {
        if (cache == null) {
            return server;
        }
        ClusterCache.Source source = (kind, names, attributes) ->
                server.fetch(new Message.Fetch(kind, names, attributes), CachedAttributes::compact);
        Optional<String> job = Optional.ofNullable(event.objects().get("job")).map(PbsObject::name);
        synchronized (cache) {
            return cache.during(server, source, job);
        }
    }

    /** Runs a hook, under which the view must not change. */
    <T> T undisturbed(Supplier<T> run) {
        synchronized (cache == null ? this : cache) {
            return run.get();
        }
    }
}
