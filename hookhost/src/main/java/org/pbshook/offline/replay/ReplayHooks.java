package org.pbshook.offline.replay;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.pbshook.chain.Decision;
import org.pbshook.chain.PeriodicTimer;
import org.pbshook.fairshare.JobRun;
import org.pbshook.files.Directories;
import org.pbshook.hook.Hook;
import org.pbshook.hook.HookSet;
import org.pbshook.hook.Wakeups;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.PbsObject;
import org.pbshook.model.RecentEntries;
import org.pbshook.offline.hooks.OfflineHooks;
import org.pbshook.pbs.settings.SiteEnvironment;
import org.pbshook.posix.NameService;
import org.pbshook.posix.SimulatedUsers;
import org.pbshook.script.Library;

/** Runs a replay's hooks, and keeps the clock that periodic hooks and fairshare go by. */
final class ReplayHooks {
    private static final Duration MAX_CLOCK_JITTER = Duration.ofMinutes(5);

    private final OfflineHooks hooks;
    private final ReplayServer server;
    private final SiteEnvironment.Fixed environment;
    private final Consumer<EventResult> results;
    /** Audit hooks count here like any other, since nothing is real anyway. */
    private final Map<EventType, List<Hook>> chains = new EnumMap<>(EventType.class);

    private final PeriodicTimer timer = new PeriodicTimer(new Wakeups(), Runnable::run, this::runPeriodic);
    private final Map<List<String>, SimulatedUsers> owners = new RecentEntries<>(OriginalRequests.MAX_USERS);
    private final boolean tracksUsage;
    private LocalDateTime time = LocalDateTime.MIN;
    private Instant now = Instant.MIN;
    private Instant lastTick = Instant.MIN;

    ReplayHooks(
            OfflineHooks hooks, ReplayServer server, SiteEnvironment.Fixed environment, Consumer<EventResult> results)
            throws IOException {
        this.hooks = hooks;
        this.server = server;
        this.environment = environment;
        this.results = results;
        for (EventType event : EventType.values()) {
            List<Hook> chain = new ArrayList<>(hooks.hooks().chain(event));
            chain.replaceAll(hook -> hook.with(hook.header().asEnforced()));
            chains.put(event, chain);
        }
        tracksUsage = mentions(hooks.hooks(), "fairshare");
    }

    boolean hasHooksFor(EventType event) {
        return !chainFor(event).isEmpty();
    }

    /** Runs the hooks. An owner who has no account on this machine is simulated, as a member of the job's group. */
    Decision decide(Event event, LoggedJobState job) {
        SimulatedUsers owner = owners.computeIfAbsent(
                List.of(job.user, job.group),
                _ -> new SimulatedUsers(
                        new NameService().user(job.user).isPresent()
                                ? Map.of()
                                : Map.of(job.user, job.group.isEmpty() ? List.of() : List.of(job.group)),
                        Set.of()));
        return owner.during(() -> hooks.decide(event, chainFor(event.type()), server));
    }

    /** @param ticking whether periodic hooks that have fallen due are run, each once */
    void advanceTo(LocalDateTime next, boolean ticking) {
        if (!next.equals(time)) {
            time = next;
            // When summer time ends, an hour comes twice.
            ZonedDateTime zoned = next.atZone(environment.zone());
            now = (zoned.toInstant().plus(MAX_CLOCK_JITTER).isBefore(now) ? zoned.withLaterOffsetAtOverlap() : zoned)
                    .toInstant();
            server.setTime(now);
        }
        if (ticking && hasHooksFor(EventType.PERIODIC) && now.isAfter(lastTick)) {
            lastTick = now;
            boolean prime = environment.holidays().calendar().isPrime(now.atZone(environment.zone()));
            timer.tick(chainFor(EventType.PERIODIC), now.getEpochSecond() * 1_000_000_000, Optional.of(prime));
        }
    }

    /** Charging every run is slow, so usage is tracked only if some hook mentions fairshare. */
    boolean tracksUsage() {
        return tracksUsage;
    }

    /** Has the sandbox's scheduler charge a run that has ended. */
    void charge(PbsObject job) {
        if (tracksUsage) {
            JobRun.of(job).ifPresent(run -> hooks.fairshare().charge(run, true, server));
        }
    }

    /** The usage of each entity; empty if no hook uses fairshare. */
    Map<String, Double> usage() {
        return tracksUsage ? hooks.fairshare().tree(server).usage().byEntity() : Map.of();
    }

    private List<Hook> chainFor(EventType event) {
        return chains.getOrDefault(event, List.of());
    }

    private void runPeriodic(Hook hook) {
        Decision decision = hooks.decide(Event.periodic(), List.of(hook), server);
        server.apply(decision);
        results.accept(new EventResult(
                time, "", "", "", decision, EventResult.netChanges(decision.changes()), Optional.empty()));
    }

    private static boolean mentions(HookSet hooks, String word) throws IOException {
        if (hooks.hooks().stream()
                .anyMatch(hook ->
                        hook.header().enabled() && hook.script().source().contains(word))) {
            return true;
        }
        if (hooks.library().equals(Library.NONE)) {
            return false;
        }
        for (Path file : Directories.walk(Path.of(hooks.library().directory()))) {
            if (Files.isRegularFile(file) && Files.readString(file, ISO_8859_1).contains(word)) {
                return true;
            }
        }
        return false;
    }
}
