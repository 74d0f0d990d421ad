package org.pbshook.daemon.swap;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.pbshook.control.StateDirectory;
import org.pbshook.control.StatusClient;
import org.pbshook.daemon.spool.SpoolPosition;
import org.pbshook.files.IoSupplier;
import org.pbshook.forwarder.Forwarder;
import org.pbshook.model.EventType;
import org.pbshook.pbs.NativeHook;
import org.pbshook.pbs.PbsClient;
import org.pbshook.process.Polling;
import org.pbshook.protocol.DaemonStatus;

/**
 * Switches between native hooks and their copies, so that each event meets exactly one of the two. While both are on,
 * the hook is in {@link StateDirectory#swapping}, and the copy skips the events that the native hook gets.
 */
public record Swap(PbsClient pbsClient, StateDirectory state, Path directory) {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    /**
     * @param notes what else the administrator should know
     * @param warnings a line for each thing that is left to do, saying why
     */
    public record Result(List<String> switched, List<String> notes, List<String> warnings) {}

    @FunctionalInterface
    public interface Check {
        /** What keeps the hook's copy from running. */
        List<String> problems(NativeHook hook) throws IOException;
    }

    /**
     * @param names empty for every native hook that is in force and has a copy
     * @param trial whether a failure of a copy's first runs is to undo its swap
     */
    public Result toHosted(List<String> names, Check check, boolean trial) throws IOException {
        DaemonStatus status = StatusClient.requireServing(state, directory);
        if (status.rollback() != 0) {
            throw new IOException(
                    "a rollback to revision %d is in force, and a swap would end it; correct the hook directory first"
                            .formatted(status.rollback()));
        }
        List<String> fit = new ArrayList<>();
        List<String> warnings = new ArrayList<>();
        for (HookCopy copy : HookCopy.list(pbsClient, directory, names)) {
            if (!names.isEmpty()
                    || (copy.runsNatively()
                            && !(copy.isEnabled() && sharedEvents(copy).isEmpty()))) {
                List<String> problems = check.problems(copy.original());
                problems.forEach(problem -> warnings.add(copy.name() + " stays native: " + problem));
                if (problems.isEmpty()) {
                    fit.add(copy.name());
                }
            }
        }
        return new Result(fit, fit.isEmpty() ? List.of() : records().withLock(() -> host(fit, trial)), warnings);
    }

    /** @param names empty for every enabled copy of a native hook */
    public Result toNative(List<String> names) throws IOException {
        return records().withLock(() -> {
            List<HookCopy> copies = new ArrayList<>();
            for (HookCopy copy : HookCopy.list(pbsClient, directory, names)) {
                if (!names.isEmpty()
                        || copy.isEnabled()
                        || state.swapping().read().containsKey(copy.name())) {
                    copies.add(copy);
                }
            }
            return new Result(namesOf(copies), List.of(), restore(copies, Map.of()));
        });
    }

    /** @param failures by hook, why its swap is undone */
    void undo(Map<String, String> failures) throws IOException {
        records().withLock(() -> {
            Map<String, SwapRecords.Entry> records = records().read();
            List<HookCopy> copies = HookCopy.list(pbsClient, directory, List.of()).stream()
                    .filter(copy -> failures.containsKey(copy.name()) && records.containsKey(copy.name()))
                    .toList();
            return restore(copies, failures);
        });
    }

    private List<String> host(List<String> names, boolean trial) throws IOException {
        state.swapping().add(names);
        // The server answers this only after any event that began before the hooks were marked.
        List<HookCopy> copies = nearestFirst(HookCopy.list(pbsClient, directory, names));
        List<HookCopy> enabledNow = new ArrayList<>();
        try {
            SpoolPosition unmarked = SpoolPosition.endOf(state);
            require(unmarked::isReached, "the daemon is behind with spooled events, which the copies would get again");
            for (HookCopy copy : copies) {
                if (!copy.isEnabled()) {
                    enabledNow.add(copy);
                    copy.setEnabled(true);
                }
                records().put(copy.name(), entryFor(copy, trial));
            }
            awaitCopies(copies, true);
        } catch (IOException e) {
            for (HookCopy copy : enabledNow) {
                copy.setEnabled(false);
            }
            // A copy that is still in force must go on skipping the native hook's events.
            state.swapping().remove(enabledNow.isEmpty() ? names : List.of());
            throw e;
        }
        List<String> notes = new ArrayList<>();
        for (HookCopy copy : copies) {
            List<String> staying = new ArrayList<>(copy.original().events());
            staying.removeAll(copy.events());
            if (staying.isEmpty() || !sharedEvents(copy).isEmpty()) {
                nativeSwitch().turnOff(copy.original(), staying.isEmpty() ? List.of() : sharedEvents(copy));
            }
            if (!staying.isEmpty()) {
                notes.add("%s stays native for %s".formatted(copy.name(), String.join(", ", staying)));
            }
        }
        state.swapping().remove(names);
        state.comparing().remove(names);
        return notes;
    }

    private SwapRecords.Entry entryFor(HookCopy copy, boolean trial) throws IOException {
        Optional<SwapRecords.Entry> earlier = splitRecord(copy);
        List<String> removed =
                new ArrayList<>(earlier.map(SwapRecords.Entry::removedEvents).orElse(List.of()));
        if (!copy.events().containsAll(copy.original().events())) {
            sharedEvents(copy).stream()
                    .filter(event -> !removed.contains(event))
                    .forEach(removed::add);
        }
        Map<String, String> attributes = earlier.map(SwapRecords.Entry::attributes)
                .orElse(copy.original().attributes());
        long trialEnd = trial ? Instant.now().plus(SwapTrials.LENGTH).getEpochSecond() : 0;
        return new SwapRecords.Entry(removed, attributes, copy.digest(), trialEnd, null);
    }

    /** Returns what is left to do. */
    private List<String> restore(List<HookCopy> copies, Map<String, String> failures) throws IOException {
        state.swapping().add(namesOf(copies));
        for (HookCopy copy : nearestFirst(copies).reversed()) {
            Optional<SwapRecords.Entry> split = splitRecord(copy);
            // Without its record, a hook that was split shows by having no event of the server.
            List<String> removed = split.isPresent()
                    ? split.get().removedEvents()
                    : copy.original().serverEvents().isEmpty() ? copy.events() : List.of();
            nativeSwitch()
                    .turnOn(
                            copy.original(),
                            removed,
                            split.map(SwapRecords.Entry::attributes).orElse(Map.of()));
            recordUndone(copy, failures);
        }
        List<String> warnings = new ArrayList<>();
        List<HookCopy> finished = new ArrayList<>();
        SpoolPosition unmarked = SpoolPosition.endOf(state);
        if (StatusClient.isListening(state)) {
            Polling.until(TIMEOUT, () -> copies.stream().allMatch(copy -> unmarked.isReachedBy(copy.name())));
        }
        for (HookCopy copy : copies) {
            if (unmarked.isReachedBy(copy.name()) || !hasSpooledEvents(copy)) {
                copy.setEnabled(false);
                recordUndone(copy, failures);
                finished.add(copy);
            } else {
                warnings.add(
                        "the copy of %s stays on for the events that were spooled before the swap; run pbshook swap native %1$s again when the backlog is gone"
                                .formatted(copy.name()));
            }
        }
        try {
            awaitCopies(finished, false);
            state.swapping().remove(namesOf(finished));
        } catch (IOException e) {
            warnings.add("the forwarder still stands in for the copies, since " + e.getMessage()
                    + ". Or run pbshook uninstall");
        }
        return warnings;
    }

    private void recordUndone(HookCopy copy, Map<String, String> failures) throws IOException {
        String failure = failures.get(copy.name());
        records().put(copy.name(), failure == null ? null : SwapRecords.Entry.undone(copy.digest(), failure));
    }

    private Optional<SwapRecords.Entry> splitRecord(HookCopy copy) throws IOException {
        return Optional.ofNullable(records().read().get(copy.name()))
                .filter(entry -> !entry.removedEvents().isEmpty());
    }

    /** Hooks keep their sequence during a swap if those that run next to the forwarder move first. */
    private List<HookCopy> nearestFirst(List<HookCopy> copies) {
        List<String> sequence = Forwarder.sequenceWith(NativeHook.list(pbsClient)).stream()
                .map(NativeHook::name)
                .toList();
        int forwarder = sequence.indexOf(Forwarder.NAME);
        return copies.stream()
                .sorted(Comparator.comparingInt(copy -> Math.abs(sequence.indexOf(copy.name()) - forwarder)))
                .toList();
    }

    private void awaitCopies(List<HookCopy> copies, boolean enabled) throws IOException {
        require(
                () -> {
                    DaemonStatus status = StatusClient.ask(state);
                    return copies.stream().allMatch(copy -> isInForce(copy.name(), status, enabled));
                },
                "the daemon has not taken up the change");
    }

    private static boolean isInForce(String name, DaemonStatus status, boolean enabled) {
        Optional<DaemonStatus.Hook> running = status.hooks().stream()
                .filter(hook -> hook.name().equals(name) && hook.enabled())
                .findFirst();
        return running.map(hook -> enabled
                        && hook.events().stream()
                                .allMatch(event ->
                                        status.events().contains(event) || event.equals(EventType.PERIODIC.toString())))
                .orElse(!enabled);
    }

    private static void require(IoSupplier<Boolean> condition, String otherwise) throws IOException {
        if (!Polling.until(TIMEOUT, condition)) {
            throw new IOException(otherwise + "; see pbshook status");
        }
    }

    private static List<String> sharedEvents(HookCopy copy) throws IOException {
        return copy.original().events().stream().filter(copy.events()::contains).toList();
    }

    private static boolean hasSpooledEvents(HookCopy copy) throws IOException {
        return copy.events().stream()
                .flatMap(event -> EventType.named(event).stream())
                .anyMatch(event -> event.delivery() == EventType.Delivery.SPOOLED);
    }

    private static List<String> namesOf(List<HookCopy> copies) {
        return copies.stream().map(HookCopy::name).toList();
    }

    private SwapRecords records() {
        return new SwapRecords(state);
    }

    private NativeSwitch nativeSwitch() {
        return new NativeSwitch(pbsClient);
    }
}
