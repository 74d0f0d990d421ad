package org.pbshook.daemon.publish;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZonedDateTime;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.pbshook.allocations.Balance;
import org.pbshook.daemon.allocations.LiveAllocations;
import org.pbshook.fairshare.ShareTree;
import org.pbshook.files.PbsConf;
import org.pbshook.functions.fairshare.LiveFairshare;
import org.pbshook.functions.policy.PolicyCatalog;
import org.pbshook.hook.Hook;
import org.pbshook.hook.HookSet;
import org.pbshook.hook.WaitReason;
import org.pbshook.hookdir.OwnershipCheck;
import org.pbshook.model.ClusterException;
import org.pbshook.model.Deadline;
import org.pbshook.model.InputLimit;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.Problem;
import org.pbshook.model.StateCodes;
import org.pbshook.model.Stopwatch;
import org.pbshook.pbs.LiveCluster;
import org.pbshook.pbs.settings.LocalScheduler;
import org.pbshook.pbs.settings.SiteEnvironment;
import org.pbshook.posix.NameService;
import org.pbshook.published.PublicDirectory;
import org.pbshook.published.PublishedSite;
import org.pbshook.published.RecordWriter;
import org.pbshook.published.UserKeys;

/** Keeps the {@link PublicDirectory} current. Each file is rewritten only when what it is made from has changed. */
public final class Publisher {
    public static final Duration POLL_INTERVAL = Duration.ofMillis(500);

    /** Readers take data of more than twice this age for old. */
    private static final Duration MAX_PAUSE = Duration.ofSeconds(15);

    private static final Duration MIN_PAUSE = Duration.ofSeconds(2);

    /** On a large cluster, publishing pauses for this many times as long as it took. */
    private static final int PAUSE_FACTOR = 20;

    /** So often, users and groups are looked up again, and every file is written again. */
    private static final Duration REBUILD_INTERVAL = Duration.ofMinutes(10);

    private static final String QUERY_OTHER_JOBS = "query_other_jobs";

    private final PbsConf conf;
    private final LiveCluster cluster;
    private final LiveFairshare fairshare;
    private final LiveAllocations allocations;
    private final SiteEnvironment environment;
    private final Supplier<HookSet> hooks;
    private final boolean privateUsage;
    private final PublicDirectory directory;
    private final RecentCharges charges;
    private final OrderRecords order;
    private final OwnershipCheck ownership = new OwnershipCheck(new NameService().effectiveUser());

    private final Map<Path, CycleLog> logs = new HashMap<>();

    /** What each file was last made from. */
    private final Map<PublicDirectory.Section, List<Object>> sources = new EnumMap<>(PublicDirectory.Section.class);

    private UserKeys keys;
    private ShareRecords shares = new ShareRecords(new NameService());
    private AllocationRecords projects = new AllocationRecords(new NameService());
    private Deadline nextRebuild = Deadline.after(REBUILD_INTERVAL);
    private List<LocalScheduler> schedulers = List.of();

    /** Until the server has said otherwise, users may not see each other's jobs. */
    private boolean privateJobs = true;

    private Deadline earliest = Deadline.after(Duration.ZERO);
    private Deadline latest = Deadline.after(Duration.ZERO);
    private List<Object> lastSeen = List.of();

    /** @param privateUsage hides others' usage even where users may see each other's jobs */
    public Publisher(
            PbsConf conf,
            LiveCluster cluster,
            LiveFairshare fairshare,
            LiveAllocations allocations,
            SiteEnvironment environment,
            Supplier<HookSet> hooks,
            boolean privateUsage) {
        this.conf = conf;
        this.cluster = cluster;
        this.fairshare = fairshare;
        this.allocations = allocations;
        this.environment = environment;
        this.hooks = hooks;
        this.privateUsage = privateUsage;
        directory = PublicDirectory.of(conf, System.getenv());
        keys = new UserKeys(directory);
        charges = new RecentCharges(conf.home().resolve("server_priv/accounting"));
        order = new OrderRecords(cluster);
    }

    public void publishIfDue() throws IOException {
        List<Object> seen = List.of(cycles(), fairshare.treesInUse());
        if (earliest.hasPassed() && (latest.hasPassed() || !seen.equals(lastSeen))) {
            Stopwatch took = Stopwatch.start();
            try {
                publish();
                lastSeen = seen;
                latest = Deadline.after(MAX_PAUSE);
            } finally {
                long pause = took.elapsed().multipliedBy(PAUSE_FACTOR).toMillis();
                earliest = Deadline.after(
                        Duration.ofMillis(Math.clamp(pause, MIN_PAUSE.toMillis(), MAX_PAUSE.toMillis())));
            }
        }
    }

    private void publish() throws IOException {
        ZonedDateTime now = ZonedDateTime.now(environment.zone());
        if (directory.prepare(this::requireSafe) || nextRebuild.hasPassed()) {
            nextRebuild = Deadline.after(REBUILD_INTERVAL);
            shares = new ShareRecords(new NameService());
            projects = new AllocationRecords(new NameService());
            sources.clear();
            keys = new UserKeys(directory);
        }

        try {
            askForSettings();
            Map<String, CycleLog.Cycle> cycles = cycles();
            List<Object> source = List.of(cycles, privateJobs);
            write(
                    PublicDirectory.Section.RUNNING,
                    source,
                    () -> RunningRecords.of(cycles, fairshare::runningJobs, privateJobs));
            write(PublicDirectory.Section.ORDER, source, () -> order.of(cycles, privateJobs));
        } catch (ClusterException e) {
            // Without the server no job is scheduled, but shares and prime time can still be looked up.
            if (!e.isOutage()) {
                throw e;
            }
        }
        boolean hidesUsage = privateUsage || privateJobs;
        Map<String, ShareTree> trees = fairshare.treesInUse();
        Set<PbsObject> jobs = trees.values().stream().allMatch(tree -> ShareRecords.namesUsers(tree.settings()))
                ? Set.of()
                : charges.poll(now.toLocalDate());
        write(
                PublicDirectory.Section.SHARES,
                List.of(trees, jobs, hidesUsage),
                () -> shares.of(trees, jobs, hidesUsage));
        directory.write(site(now, hidesUsage));
        List<Balance> balances = allocations.balances(hooks.get());
        write(
                PublicDirectory.Section.ALLOCATIONS,
                List.of(balances, hidesUsage),
                () -> projects.of(balances, hidesUsage));
    }

    private void requireSafe(Path path) throws IOException {
        try {
            ownership.require(path);
        } catch (Problem.Found e) {
            throw new IOException(e.problem().toString(), e);
        }
    }

    private void askForSettings() throws IOException {
        cluster.scan(
                ObjectKind.SERVER,
                null,
                List.of(QUERY_OTHER_JOBS),
                server -> privateJobs = !server.get(QUERY_OTHER_JOBS)
                        .flatMap(StateCodes::parseBoolean)
                        .orElse(false));
        schedulers = LocalScheduler.all(conf, cluster.schedulers().list());
    }

    private void write(PublicDirectory.Section section, List<Object> source, Supplier<RecordWriter> records)
            throws IOException {
        if (!source.equals(sources.get(section))) {
            directory.write(section, records.get(), keys);
            sources.put(section, source);
        }
    }

    private Map<String, CycleLog.Cycle> cycles() {
        Map<String, CycleLog.Cycle> cycles = new TreeMap<>();
        for (LocalScheduler scheduler : schedulers) {
            logs.computeIfAbsent(scheduler.logs(), path -> new CycleLog(path, environment.zone()))
                    .poll()
                    .ifPresent(cycle -> cycles.put(scheduler.name(), cycle));
        }
        return cycles;
    }

    private PublishedSite site(ZonedDateTime now, boolean hidesUsage) throws IOException {
        boolean prime = environment.isPrime(now.toInstant());
        Map<String, PublishedSite.Order> orders = new TreeMap<>();
        schedulers.forEach(each -> orders.put(each.name(), PublishedSite.Order.of(each.config(), prime)));
        Map<String, WaitReason> policies = new TreeMap<>();
        for (Hook hook : hooks.get().hooks()) {
            PolicyCatalog.policiesOf(hook).forEach(policy -> policies.putAll(policy.waitReasons(hook)));
        }
        Path holidays = SiteEnvironment.Live.holidaysIn(conf);
        return new PublishedSite(
                PublishedSite.VERSION,
                now.toString(),
                Files.exists(holidays) ? InputLimit.PBS_FILE.readText(holidays, ISO_8859_1) : "",
                hidesUsage,
                orders,
                policies);
    }
}
