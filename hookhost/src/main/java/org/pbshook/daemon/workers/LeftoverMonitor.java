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

/** Watches, from outside, the threads and processes that hooks leave in a worker, where they slow every other hook. */
final class LeftoverMonitor {
    static final Duration INTERVAL = Duration.ofSeconds(1);

    private static final int MOST_THREADS = 200;
    private static final int MOST_PROCESSES = 500;
    /** Hundredths of a second between two looks. */
    private static final int BUSY = 10;
    /** From the field after a thread's name in proc_pid_stat(5). */
    private static final int USER_TIME = 11;

    private final Path tasks;
    private Map<Path, Long> times = Map.of();
    private long looked = System.nanoTime();

    LeftoverMonitor(long pid) {
        tasks = Path.of("/proc", Long.toString(pid), "task");
    }

    /** What is too much, if anything is. Too soon after the last look, it does not look. */
    Optional<String> excess() {
        if (System.nanoTime() - looked < INTERVAL.toNanos()) {
            return Optional.empty();
        }
        Map<Path, Long> before = times;
        times = new HashMap<>();
        looked = System.nanoTime();
        long processes = 0;
        for (Path task : threads()) {
            String stat = read(task.resolve("stat"));
            if (stat.contains("(Polyglot-")) {
                String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ");
                times.put(task, Long.parseLong(fields[USER_TIME]) + Long.parseLong(fields[USER_TIME + 1]));
            }
            processes +=
                    read(task.resolve("children")).chars().filter(c -> c == ' ').count();
        }
        long used = times.entrySet().stream()
                .mapToLong(thread -> thread.getValue() - before.getOrDefault(thread.getKey(), thread.getValue()))
                .sum();
        if (times.size() > MOST_THREADS || processes > MOST_PROCESSES) {
            return Optional.of("%d threads and %d processes".formatted(times.size(), processes));
        }
        return used > BUSY ? Optional.of("threads that keep computing") : Optional.empty();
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
