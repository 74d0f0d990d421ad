package org.pbshook.daemon.workers;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.pbshook.model.Deadline;

/** Watches, from outside, the threads and processes that hooks leave in a worker, where they slow every other hook. */
final class LeftoverMonitor {
    static final Duration INTERVAL = Duration.ofSeconds(1);

    private static final int MAX_THREADS = 200;
    private static final int MAX_PROCESSES = 500;
    /** The cpu time that leftover threads may use between two checks, in hundredths of a second. */
    private static final int MAX_CPU_TICKS = 10;
    /** Counted from the field after a thread's name in proc_pid_stat(5). */
    private static final int USER_TIME_FIELD = 11;

    private final Path tasks;
    private Map<Path, Long> cpuTicks = Map.of();
    private Deadline nextCheck = Deadline.after(INTERVAL);

    LeftoverMonitor(long pid) {
        tasks = Path.of("/proc", Long.toString(pid), "task");
    }

    /** Describes the leftovers if they pass a limit. Within {@link #INTERVAL} of the last check, nothing is checked. */
    Optional<String> excess() {
        if (!nextCheck.hasPassed()) {
            return Optional.empty();
        }
        Map<Path, Long> before = cpuTicks;
        cpuTicks = new HashMap<>();
        nextCheck = Deadline.after(INTERVAL);
        long processes = 0;
        for (Path task : threads()) {
            String stat = read(task.resolve("stat"));
            if (stat.contains("(Polyglot-")) {
                String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ");
                cpuTicks.put(
                        task, Long.parseLong(fields[USER_TIME_FIELD]) + Long.parseLong(fields[USER_TIME_FIELD + 1]));
            }
            processes +=
                    read(task.resolve("children")).chars().filter(c -> c == ' ').count();
        }
        long used = cpuTicks.entrySet().stream()
                .mapToLong(thread -> thread.getValue() - before.getOrDefault(thread.getKey(), thread.getValue()))
                .sum();
        if (cpuTicks.size() > MAX_THREADS || processes > MAX_PROCESSES) {
            return Optional.of("%d threads and %d processes".formatted(cpuTicks.size(), processes));
        }
        return used > MAX_CPU_TICKS ? Optional.of("threads that keep computing") : Optional.empty();
    }

    private List<Path> threads() {
        try (Stream<Path> all = Files.list(tasks)) {
            return all.toList();
        } catch (IOException _) {
            return List.of();
        }
    }

    /** Empty if the thread has ended. */
    private static String read(Path file) {
        try {
            return Files.readString(file, ISO_8859_1);
        } catch (IOException _) {
            return "";
        }
    }
}
