package org.pbshook.pbs;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pbshook.files.PbsConf;
import org.pbshook.files.ResourceDefFile;
import org.pbshook.forwarder.Forwarder;
import org.pbshook.model.ClusterException;

/**
 * A server's hooks, jobs, settings and default scheduler, as libpbs shows them. {@link PbsClientContract} holds it to the answers of
 * OpenPBS 23.06. A request that it does not model fails the test.
 */
public final class FakePbsClient implements PbsClient {
    private static final int UNKNOWN_JOB = 15001;
    private static final int JOB_RUNNING = 15015;
    private static final int RESOURCE_BUSY = 15174;
    private static final int HOOK_ERROR = 15136;

    /** Its {@code PBS_EXEC} has a {@code qmgr} that can import a hook's script. */
    public final PbsConf conf;
    /** In the order in which the server lists them. Remove some to stand for an older release. */
    public final List<String> events = new ArrayList<>(List.of(
            "queuejob",
            "postqueuejob",
            "modifyjob",
            "resvsub",
            "modifyresv",
            "movejob",
            "runjob",
            "jobobit",
            "management",
            "modifyvnode",
            "periodic",
            "resv_confirm",
            "resv_begin",
            "resv_end",
            "execjob_begin"));

    public volatile boolean down;
    public volatile boolean scheduling = true;
    /** Is shown each change before it is made, and may refuse it, as a modifyjob hook or a lack of rights would. */
    public volatile Gate gate = _ -> {};

    public volatile Consumer<String> afterChange = _ -> {};

    private final Map<String, Map<String, String>> hooks = new LinkedHashMap<>();
    private final Map<String, Map<String, String>> jobs = new LinkedHashMap<>();
    private final Map<String, Map<String, String>> settings = new TreeMap<>(
            Map.of("SERVER ", new TreeMap<>(Map.of("log_events", "511")), "SCHED default", new TreeMap<>()));
    private final List<String> changes = new ArrayList<>();

    @FunctionalInterface
    public interface Gate {
        void pass(String change) throws Refused;
    }

    public FakePbsClient(Path home) throws IOException {
        conf = new PbsConf(Map.of("PBS_SERVER", "head", "PBS_HOME", home.toString(), "PBS_EXEC", home.toString()));
        Files.createDirectories(conf.schedPriv());
        Path stored = Files.createDirectories(home.resolve("server_priv/hooks"));
        Path qmgr = Files.createDirectories(home.resolve("bin")).resolve("qmgr");
        // The arguments are -c "import hook NAME ...".
        Files.writeString(qmgr, "#!/bin/sh\nset -- $2\ncat > '%s'/$3.PY\n".formatted(stored));
        qmgr.toFile().setExecutable(true);
    }

    /** @param attributes each as {@code name=value} */
    public synchronized void addJob(String id, String... attributes) {
        Map<String, String> job = new LinkedHashMap<>();
        for (String attribute : attributes) {
            job.put(attribute.split("=", 2)[0], attribute.split("=", 2)[1]);
        }
        jobs.put(id, job);
    }

    public synchronized Map<String, String> job(String id) {
        return Map.copyOf(jobs.get(id));
    }

    /**
     * The attributes of an object, to read or change. A queue or vnode is made if need be.
     *
     * @param type SERVER, SCHED, QUEUE or NODE
     */
    public synchronized Map<String, String> settings(String type, String name) {
        return settings.computeIfAbsent(type + " " + name, _ -> new TreeMap<>());
    }

    public synchronized NativeHook hook(String name) {
        return new NativeHook(name, Map.copyOf(hooks.get(name)));
    }

    /** Those that were made since the last call, such as {@code SET HOOK h enabled=false}. */
    public synchronized List<String> takeChanges() {
        List<String> taken = List.copyOf(changes);
        changes.clear();
        return taken;
    }

    @Override
    public synchronized void scan(
            Subject subject, String name, String extend, List<String> attributes, Consumer<Entry> each) throws Refused {
        requireUp();
        Map<String, Map<String, String>> objects = switch (subject) {
            case HOOK -> hooks;
            case JOB -> name.isEmpty() ? jobs : Map.of(name, existingJob(name));
            case SERVER -> Map.of("head", settings("SERVER", ""));
            case SCHED -> Map.of("default", scheduler());
            case QUEUE -> named("QUEUE ", name);
            case VNODE -> named("NODE ", name);
            case RESV -> Map.of();
        };
        objects.forEach((key, values) -> each.accept(entry(key, values, attributes)));
    }

    @Override
    public synchronized List<Entry> selectJobs(List<Attribute> criteria, List<String> attributes, String extend) {
        requireUp();
        return jobs.entrySet().stream()
                .filter(job -> criteria.stream()
                        .allMatch(wanted -> wanted.value().equals(job.getValue().get(key(wanted)))))
                .map(job -> entry(job.getKey(), job.getValue(), attributes))
                .toList();
    }

    @Override
    public synchronized void alterJob(String id, List<Attribute> attributes) throws Refused {
        requireUp();
        String change = describe("ALTER " + id, attributes);
        gate.pass(change);
        alter(id, attributes);
        changes.add(change);
    }

    @Override
    public synchronized void alterJobWithoutHooks(String id, List<Attribute> attributes) {
        requireUp();
        try {
            alter(id, attributes);
            changes.add(describe("ALTER " + id, attributes));
        } catch (Refused _) {
            // The server sends no reply to this request.
        }
    }

    /** Refuses with the reservation's name, as the forwarder does when it is asked to end a cycle. */
    @Override
    public synchronized void submitReservation(List<Attribute> attributes) throws Refused {
        requireUp();
        changes.add(describe("RSUB", attributes));
        throw new Refused(15136, attributes.getFirst().value());
    }

    @Override
    public synchronized void manage(String command, String objectType, String name, List<Attribute> attributes)
            throws Refused {
        requireUp();
        String change = describe((command + " " + objectType + " " + name).strip(), attributes);
        gate.pass(change);
        switch (command + " " + objectType) {
            case "CREATE HOOK" -> createHook(name);
            case "SET HOOK" -> {
                Map<String, String> hook = new LinkedHashMap<>(existingHook(name));
                for (Attribute attribute : attributes) {
                    hook.put(attribute.name(), checked(attribute.name(), assigned(hook, attribute)));
                    if (attribute.name().equals("event") && attribute.operation() != Operation.ADD) {
                        hook.computeIfPresent("freq", (_, _) -> "120");
                    }
                }
                hooks.put(name, hook);
                saveHook(name);
                afterChange.accept(change);
            }
            case "DELETE HOOK" -> deleteHook(name);
            case "CREATE RSC" -> defineResource(name, describe(name, attributes));
            case "DELETE RSC" -> defineResource(name, null);
            case "SET SERVER", "SET SCHED", "SET QUEUE", "SET NODE" -> {
                for (Attribute attribute : attributes) {
                    if (attribute.name().equals("scheduling")) {
                        scheduling = Boolean.parseBoolean(attribute.value());
                    } else {
                        settings(objectType, name).put(key(attribute), attribute.value());
                    }
                }
            }
            case "UNSET SERVER", "UNSET QUEUE", "UNSET NODE" ->
                attributes.forEach(attribute -> settings(objectType, name).remove(key(attribute)));
            default -> throw new AssertionError("not modelled: " + change);
        }
        changes.add(change);
    }

    private Map<String, Map<String, String>> named(String type, String name) {
        Map<String, Map<String, String>> objects = new TreeMap<>();
        settings.forEach((key, values) -> {
            if (name.isEmpty() ? key.startsWith(type) : key.equals(type + name)) {
                objects.put(key.substring(type.length()), values);
            }
        });
        return objects;
    }

    private Map<String, String> scheduler() {
        Map<String, String> attributes = new TreeMap<>(settings("SCHED", "default"));
        attributes.putAll(Map.of(
                "partition",
                "pbs-default",
                "sched_priv",
                conf.schedPriv().toString(),
                "scheduling",
                scheduling ? "True" : "False"));
        return attributes;
    }

    /** @param definition null to delete it, which also removes every setting that names it */
    private void defineResource(String name, @Nullable String definition) throws Refused {
        if (definition == null) {
            if (jobs.values().stream().anyMatch(job -> job.containsKey("Resource_List." + name))) {
                throw new Refused(RESOURCE_BUSY, "Resource busy on job");
            }
            settings.values().forEach(values -> values.keySet().removeIf(key -> key.endsWith("." + name)));
        }
        try {
            Path file = ResourceDefFile.in(conf);
            List<String> lines = new ArrayList<>(Files.exists(file) ? Files.readAllLines(file) : List.of());
            lines.removeIf(line -> line.startsWith(name + " "));
            Stream.ofNullable(definition).forEach(lines::add);
            Files.write(file, lines);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void alter(String id, List<Attribute> attributes) throws Refused {
        Map<String, String> job = existingJob(id);
        if ("R".equals(job.get("job_state"))
                && attributes.stream().anyMatch(attribute -> attribute.name().equals("Account_Name"))) {
            throw new Refused(JOB_RUNNING, "Cannot modify attribute while job running  Account_Name");
        }
        attributes.forEach(attribute -> job.put(key(attribute), attribute.value()));
    }

    private void createHook(String name) throws Refused {
        if (hooks.containsKey(name)) {
            throw new Refused(HOOK_ERROR, "hook name '%s' already registered, try another name".formatted(name));
        }
        hooks.put(
                name,
                Map.of(
                        "type", "site",
                        "enabled", "true",
                        "event", "\"\"",
                        "user", "pbsadmin",
                        "alarm", "30",
                        "order", "1",
                        "debug", "false",
                        "fail_action", "none"));
    }

    private void saveHook(String name) {
        try {
            Files.write(
                    Forwarder.storedFile(conf, name, "HK"),
                    hooks.get(name).entrySet().stream().map(Object::toString).toList());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void deleteHook(String name) throws Refused {
        existingHook(name);
        hooks.remove(name);
        try {
            Files.deleteIfExists(Forwarder.storedFile(conf, name, "PY"));
            Files.deleteIfExists(Forwarder.storedFile(conf, name, "HK"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String assigned(Map<String, String> hook, Attribute attribute) {
        List<String> named = new ArrayList<>(new NativeHook("", hook).events());
        List<String> given = List.of(attribute.value().split(","));
        switch (attribute.operation()) {
            case ADD -> named.addAll(given);
            case REMOVE -> named.removeAll(given);
            default -> {
                return attribute.value();
            }
        }
        return String.join(",", named);
    }

    /** The value as the server lists it. */
    private String checked(String attribute, String value) throws Refused {
        switch (attribute) {
            case "event" -> {
                List<String> named = value.matches("(\"\")?") ? List.of() : List.of(value.split(","));
                require(events.containsAll(named), "invalid argument (%s) to event. Should be one or more of: ", value);
                return named.isEmpty()
                        ? "\"\""
                        : events.stream().filter(named::contains).collect(Collectors.joining(","));
            }
            case "enabled" -> {
                require(
                        value.matches("(?i)true|t|y|1|false|f|n|0"),
                        "unexpected value '%s', must be (not case sensitive) true|t|y|1|false|f|n|0",
                        value);
                return Boolean.toString(value.toLowerCase(Locale.ROOT).matches("true|t|y|1"));
            }
            case "alarm", "freq" ->
                require(Integer.parseInt(value) > 0, "set_hook_alarm: alarm value '%s' of a hook must be > 0", value);
            case "order" ->
                require(
                        value.matches("[1-9]\\d{0,2}|1000"),
                        "order given (%s) is outside the acceptable range of [1, 1000] for type 'site'.",
                        value);
            default -> throw new AssertionError("not modelled: a hook's " + attribute);
        }
        return value;
    }

    private static void require(boolean valid, String message, String value) throws Refused {
        if (!valid) {
            throw new Refused(HOOK_ERROR, message.formatted(value));
        }
    }

    private Map<String, String> existingHook(String name) throws Refused {
        require(hooks.containsKey(name), "%s does not exist!", name);
        return hooks.get(name);
    }

    private Map<String, String> existingJob(String id) throws Refused {
        if (!jobs.containsKey(id)) {
            throw new Refused(UNKNOWN_JOB, "Unknown Job Id");
        }
        return jobs.get(id);
    }

    private void requireUp() {
        if (down) {
            throw ClusterException.outage(
                    "cannot connect to the PBS server; is it running?", new IOException("Connection refused"));
        }
    }

    private static Entry entry(String name, Map<String, String> values, List<String> wanted) {
        List<Attribute> attributes = new ArrayList<>();
        values.forEach((key, value) -> {
            String[] parts = key.split("\\.", 2);
            if (wanted.isEmpty() || wanted.contains(parts[0])) {
                attributes.add(new Attribute(parts[0], parts.length == 2 ? parts[1] : "", value));
            }
        });
        return new Entry(name, attributes);
    }

    private static String key(Attribute attribute) {
        return attribute.resource().isEmpty() ? attribute.name() : attribute.name() + "." + attribute.resource();
    }

    private static String describe(String request, List<Attribute> attributes) {
        return request
                + attributes.stream()
                        .map(attribute -> " " + key(attribute) + "=" + attribute.value())
                        .collect(Collectors.joining());
    }
}
