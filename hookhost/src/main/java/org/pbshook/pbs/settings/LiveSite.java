package org.pbshook.pbs.settings;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.pbshook.chunks.Destination;
import org.pbshook.files.PbsConf;
import org.pbshook.hook.Hook;
import org.pbshook.model.Cluster;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.pbs.LiveCluster;
import org.pbshook.pbs.LiveFacts;
import org.pbshook.pbs.NativeHook;
import org.pbshook.pbs.PbsClient;
import org.pbshook.pbs.SchedulerStatus;

/**
 * The settings of a real PBS installation at one moment.
 *
 * @param hooks the enabled hooks; while a policy is being enabled, its hook is among them
 * @param server empty if the server could not be asked
 * @param schedulers the schedulers whose files are on this host
 */
public record LiveSite(
        PbsConf conf,
        SiteEnvironment environment,
        List<Hook> hooks,
        Optional<Server> server,
        List<LocalScheduler> schedulers) {
    private static final Pattern RESERVATION_QUEUE = Pattern.compile("[RSM][0-9]+");

    /** @param cluster asks for the server, the queues and the vnodes only once */
    public record Server(Cluster cluster, List<SchedulerStatus> schedulers, List<NativeHook> nativeHooks) {
        public static Server ask(PbsConf conf, PbsClient pbsClient) throws IOException {
            LiveCluster cluster = new LiveCluster(pbsClient, new LiveFacts(conf));
            return new Server(new SettingsCache(cluster), cluster.schedulers().list(), NativeHook.list(pbsClient));
        }
    }

    public static LiveSite of(PbsConf conf, List<Hook> hooks, Optional<Server> server) throws IOException {
        List<SchedulerStatus> schedulers =
                server.map(Server::schedulers).orElse(List.of(new SchedulerStatus(SchedulerStatus.DEFAULT, Map.of())));
        return new LiveSite(conf, SiteEnvironment.Live.of(conf), hooks, server, LocalScheduler.all(conf, schedulers));
    }

    /** The site with its server, which must answer. */
    public static LiveSite ask(PbsConf conf, PbsClient pbsClient, List<Hook> hooks) throws IOException {
        return of(conf, hooks, Optional.of(Server.ask(conf, pbsClient)));
    }

    /** Empty while the server is down, when only prerequisites in files can be checked. */
    public Optional<Cluster> cluster() {
        return server.map(Server::cluster);
    }

    /** The queues that run jobs, without those of reservations. None while the server is down. */
    public List<Destination> executionQueues() {
        return cluster().stream()
                .flatMap(cluster -> {
                    PbsObject settings = cluster.find(ObjectKind.SERVER, "").orElseThrow();
                    return cluster.list(ObjectKind.QUEUE, "").stream()
                            .filter(queue -> !Destination.isRouting(queue) && !isReservationQueue(queue.name()))
                            .map(queue -> new Destination(queue, settings));
                })
                .toList();
    }

    public static boolean isReservationQueue(String name) {
        return RESERVATION_QUEUE.matcher(name).matches();
    }

    Optional<LocalScheduler> scheduler(String name) {
        return schedulers.stream().filter(each -> each.name().equals(name)).findFirst();
    }
}
