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
import org.pbshook.view.ClusterView;
import org.pbshook.view.FastPath;
import org.pbshook.view.Keeper;
import org.pbshook.view.OutdatedResources;
import org.pbshook.wire.CacheReport;
import org.pbshook.wire.Message;
import org.pbshook.wire.RemoteCluster;

/** A worker's view of the cluster. Only a worker that answers the server ever starts one. */
final class Viewing {
    private @Nullable ClusterView view;
    private @Nullable Keeper keeper;

    void keep(Set<ObjectKind> kinds, boolean now) throws IOException {
        if (view == null) {
            PbsConf conf = PbsConf.load(System.getenv());
            view = new ClusterView(conf.home());
            LiveFacts facts = new LiveFacts(conf);
            Keeper.Source server = new OutdatedResources(new LiveCluster(new LibPbs(conf), facts), () -> {
                facts.refresh();
                return facts.get().resources();
            });
            keeper = new Keeper(view, server, System::nanoTime);
            keeper.start();
        }
        synchronized (view) {
            view.want(kinds);
        }
        if (now) {
            keeper.catchUp();
        }
    }

    CacheReport report() {
        return view == null ? CacheReport.NONE : undisturbed(view::report);
    }

    Cluster during(Event event, RemoteCluster server) {
        if (view == null) {
            return server;
        }
        ClusterView.Source source = (kind, names, attributes) ->
                server.fetch(new Message.Fetch(kind, names, attributes), FastPath::compact);
        Optional<String> job = Optional.ofNullable(event.objects().get("job")).map(PbsObject::name);
        synchronized (view) {
            return view.during(server, source, job);
        }
    }

    /** Runs a hook, under which the view must not change. */
    <T> T undisturbed(Supplier<T> run) {
        synchronized (view == null ? this : view) {
            return run.get();
        }
    }
}
