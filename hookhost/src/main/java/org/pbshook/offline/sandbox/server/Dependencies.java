package org.pbshook.offline.sandbox.server;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.pbshook.files.CommaList;
import org.pbshook.offline.sandbox.protocol.AttributeNames;
import org.pbshook.offline.sandbox.protocol.PbsError;
import org.pbshook.offline.sandbox.protocol.TextParts;

/**
 * Dependencies between jobs. Each is written in the {@code depend} of both jobs, as "after" in one and "before" in the
 * other.
 */
record Dependencies(Server server) {
    private static final String ON = "on";
    private static final String RUN_ONE = "runone";

    /** The jobs of each type of dependency, by id. {@code on} has a count instead. */
    private record Links(Map<String, List<String>> byType) {
        static Links of(Job job) {
            Map<String, List<String>> byType = new LinkedHashMap<>();
            for (String item : CommaList.split(job.text(AttributeNames.DEPEND))) {
                List<String> jobs = byType.computeIfAbsent(TextParts.before(item, ':'), _ -> new ArrayList<>());
                Arrays.stream(TextParts.after(item, ':').split(":"))
                        .forEach(other -> jobs.add(TextParts.before(other, '@')));
            }
            return new Links(byType);
        }

        List<String> get(String type) {
            return byType.computeIfAbsent(type, _ -> new ArrayList<>());
        }

        void forEach(BiConsumer<String, String> action) {
            byType.forEach((type, jobs) ->
                    jobs.stream().filter(_ -> !ON.equals(type)).forEach(other -> action.accept(type, other)));
        }

        long expectedCount() {
            return get(ON).stream()
                    .filter(count -> count.matches("[0-9]{1,18}"))
                    .mapToLong(Long::parseLong)
                    .sum();
        }

        boolean isWaiting() {
            return expectedCount() > 0
                    || byType.entrySet().stream()
                            .anyMatch(type -> type.getKey().startsWith("after")
                                    && !type.getValue().isEmpty());
        }
    }

    /** Writes a new job's dependencies as the server does, and holds it if they say so. */
    void prepare(Job job) {
        if (job.has(AttributeNames.DEPEND)) {
            Links links = Links.of(job);
            links.forEach((_, other) -> {
                if (other.equals(job.id())) {
                    throw PbsError.INVALID_REQUEST.refusal();
                }
            });
            store(job, links);
        }
    }

    /**
     * Records the dependencies in the other jobs. If one can never be met, the job is aborted, although it was
     * accepted.
     */
    void register(Job job) {
        Links.of(job).forEach((type, other) -> {
            if (!link(job.id(), type, other)) {
                abort(job.id());
            }
        });
    }

    /** Saves a job whose dependencies qalter has replaced. */
    void replace(Job before, Job job) {
        store(job, Links.of(job));
        prepare(job);
        Links.of(before)
                .forEach((type, other) ->
                        edit(other, links -> links.get(opposite(type)).remove(job.id())));
        Holds.updateStateAndSave(server, job);
        register(job);
    }

    private boolean link(String id, String type, String otherId) {
        Optional<Job> found = server.jobs().find(otherId);
        if (found.isEmpty()) {
            return false;
        }
        Job other = found.get();
        if (other.isHistory() || ("after".equals(type) && other.isInState("RB"))) {
            boolean succeeded = "0".equals(other.attributes().get("Exit_status").orElse("0"));
            boolean met = type.startsWith("after") && isMet(type, succeeded);
            if (met) {
                edit(id, links -> links.get(type).remove(otherId));
            }
            return met;
        }
        Links theirs = Links.of(other);
        if (theirs.get(opposite(type)).contains(id)) {
            return true;
        }
        long expected = theirs.expectedCount();
        if (type.startsWith("before") && expected == 0) {
            return false;
        }
        edit(otherId, links -> {
            links.get(opposite(type)).add(id);
            if (type.startsWith("before")) {
                links.byType().put(ON, expected > 1 ? List.of(Long.toString(expected - 1)) : List.of());
            }
        });
        return true;
    }

    void onStart(Job job) {
        Links links = Links.of(job);
        links.get("before")
                .forEach(other -> edit(other, theirs -> theirs.get("after").remove(job.id())));
        edit(job.id(), own -> own.get("before").clear());
        for (String other : links.get(RUN_ONE)) {
            copyIfInState(other, "QW").ifPresent(alternative -> {
                hold(alternative);
                server.save(alternative);
            });
        }
    }

    void onEnd(Job job, boolean succeeded) {
        Links.of(job).forEach((type, other) -> {
            if (type.startsWith("before") && !"before".equals(type) && isMet(type, succeeded)) {
                edit(other, links -> links.get(opposite(type)).remove(job.id()));
            } else if (type.startsWith("before") || RUN_ONE.equals(type)) {
                abort(other);
            }
        });
    }

    private static boolean isMet(String type, boolean succeeded) {
        return type.endsWith("notok") ? !succeeded : succeeded || !type.endsWith("ok");
    }

    /** Removes a job, and all that wait for it. */
    private void abort(String id) {
        Deque<String> toAbort = new ArrayDeque<>(List.of(id));
        while (!toAbort.isEmpty()) {
            copyIfInState(toAbort.pop(), "QHW").ifPresent(job -> {
                server.retire(job, "FINISHED");
                Links.of(job).forEach((type, other) -> {
                    if (type.startsWith("before")) {
                        toAbort.add(other);
                    }
                });
            });
        }
    }

    private Optional<Job> copyIfInState(String id, String states) {
        return server.jobs().find(id).filter(job -> job.isInState(states)).map(Job::copy);
    }

    private static String opposite(String type) {
        return type.startsWith("after") ? type.replace("after", "before") : type.replace("before", "after");
    }

    private void edit(String id, Consumer<Links> change) {
        server.jobs().find(id).filter(job -> !job.isHistory()).map(Job::copy).ifPresent(job -> {
            Links links = Links.of(job);
            change.accept(links);
            store(job, links);
            server.save(job);
        });
    }

    private void store(Job job, Links links) {
        String host = "@" + server.name();
        String text = links.byType().entrySet().stream()
                .filter(type -> !type.getValue().isEmpty())
                .map(type -> type.getValue().stream()
                        .map(other -> ON.equals(type.getKey()) ? other : other + host)
                        .collect(Collectors.joining(":", type.getKey() + ":", "")))
                .collect(Collectors.joining(","));
        if (text.isEmpty()) {
            job.unset(AttributeNames.DEPEND);
        } else {
            job.set(AttributeNames.DEPEND, text);
        }
        if (links.isWaiting() && !job.isInState("R")) {
            hold(job);
        } else if (job.hasSubstate("DEPNHOLD")) {
            Holds.remove(job, "s");
            job.setState("H", "HELD");
            Holds.updateState(server, job);
        }
    }

    private void hold(Job job) {
        Holds.add(job, "s");
        job.setState("H", "DEPNHOLD");
        Holds.updateState(server, job);
    }
}
