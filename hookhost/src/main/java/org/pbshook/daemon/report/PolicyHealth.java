package org.pbshook.daemon.report;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.pbshook.daemon.background.RefreshRequests;
import org.pbshook.files.FileStamp;
import org.pbshook.files.PbsConf;
import org.pbshook.functions.policy.PolicyCatalog;
import org.pbshook.functions.policy.PolicyFaults;
import org.pbshook.hook.Hook;
import org.pbshook.hook.HookSet;
import org.pbshook.model.ClusterException;
import org.pbshook.model.Deadline;
import org.pbshook.model.Problem;
import org.pbshook.model.Stopwatch;
import org.pbshook.pbs.PbsClient;
import org.pbshook.pbs.settings.LiveSite;
import org.pbshook.serverlog.SettingsLog;

/**
 * The prerequisites that the policies in force lack, and their conflicts. The server is asked only after a sign of
 * change in the hooks, the schedulers' files or its own log, and otherwise seldom.
 */
public final class PolicyHealth {
    /** The intervals between checks for changes that leave no sign, such as a new Unix group. */
    private static final Duration HEALTHY_INTERVAL = Duration.ofMinutes(10);

    private static final Duration UNHEALTHY_INTERVAL = Duration.ofSeconds(30);
    private static final Duration MIN_PAUSE = Duration.ofSeconds(2);
    /** The pause after a check, as a multiple of the time that it took. */
    private static final int PAUSE_FACTOR = 20;

    private static final Duration REFRESH_TIMEOUT = Duration.ofMillis(300);

    private final PbsConf conf;
    private final PbsClient pbsClient;
    private final Supplier<HookSet> hooks;
    private final SettingsLog log;
    private final RefreshRequests refreshRequests = new RefreshRequests();
    private List<Hook> checkedHooks = List.of();
    private boolean anyPolicy;
    private List<Path> files = List.of();
    private List<Optional<FileStamp>> stamps = List.of();
    private boolean stale;
    private Deadline pause = Deadline.after(Duration.ZERO);
    private Deadline nextCheck = Deadline.after(Duration.ZERO);
    private volatile List<Problem> problems = List.of();

    public PolicyHealth(PbsConf conf, PbsClient pbsClient, Supplier<HookSet> hooks) {
        this.conf = conf;
        this.pbsClient = pbsClient;
        this.hooks = hooks;
        log = new SettingsLog(conf.home().resolve("server_logs"));
    }

    public List<Problem> problems() {
        return problems;
    }

    /** Has any change checked now, and waits briefly for the result. */
    public void refresh() {
        if (hasPolicy(hooks.get().hooks()) || !problems.isEmpty()) {
            refreshRequests.requestAndWait(REFRESH_TIMEOUT);
        }
    }

    /** Waits for the server, so call this on a thread of its own. */
    public void checkIfDue() throws IOException {
        try (RefreshRequests.Batch waiting = refreshRequests.pending()) {
            List<Hook> now = hooks.get().hooks();
            if (!now.equals(checkedHooks)) {
                checkedHooks = now;
                anyPolicy = hasPolicy(now);
                stale = true;
            }
            if (!anyPolicy) {
                problems = List.of();
                return;
            }
            stale |= log.hasChanged();
            stale |= !stamps().equals(stamps) || nextCheck.hasPassed();
            if (stale && (pause.hasPassed() || !waiting.isEmpty())) {
                check();
            }
        }
    }

    private static boolean hasPolicy(List<Hook> hooks) {
        return hooks.stream()
                .filter(hook -> hook.header().enabled())
                .flatMap(hook -> PolicyCatalog.policiesOf(hook).stream())
                .anyMatch(PolicyCatalog::dependsOnSite);
    }

    private void check() throws IOException {
        Stopwatch stopwatch = Stopwatch.start();
        try {
            stamps = stamps();
            List<Hook> enabled = checkedHooks.stream()
                    .filter(hook -> hook.header().enabled())
                    .toList();
            LiveSite site = LiveSite.ask(conf, pbsClient, enabled);
            files = site.schedulers().stream()
                    .flatMap(scheduler -> Stream.of(
                            scheduler.configFile(),
                            scheduler.groupFile(),
                            scheduler.directory().resolve("holidays")))
                    .toList();
            problems = PolicyFaults.of(site).stream()
                    .filter(fault -> fault.prerequisite().required())
                    .map(fault -> new Problem(
                            PolicyFaults.SOURCE + fault.policy().name(),
                            0,
                            fault.prerequisite().cause() + "; pbshook doctor prints the fix"))
                    .distinct()
                    .toList();
            stale = false;
            nextCheck = Deadline.after(problems.isEmpty() ? HEALTHY_INTERVAL : UNHEALTHY_INTERVAL);
        } catch (ClusterException _) {
            // While the server cannot be asked, the last answer stands.
            stale = true;
        } finally {
            pause = Deadline.after(MIN_PAUSE.plusNanos(
                    PAUSE_FACTOR * Math.min(stopwatch.elapsed().toNanos(), MIN_PAUSE.toNanos())));
        }
    }

    private List<Optional<FileStamp>> stamps() {
        return files.stream().map(FileStamp::of).toList();
    }
}
