package org.pbshook.offline.sandbox;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.pbshook.chain.Decider;
import org.pbshook.chain.Decision;
import org.pbshook.format.ShellWords;
import org.pbshook.model.Change;
import org.pbshook.model.Cluster;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.ManagementRequest;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.Outcome;
import org.pbshook.model.PbsObject;
import org.pbshook.model.Size;
import org.pbshook.model.StateCodes;
import org.pbshook.model.ValueType;
import org.pbshook.model.Verdict;
import org.pbshook.offline.sandbox.protocol.AttributeNames;
import org.pbshook.offline.sandbox.protocol.Caller;
import org.pbshook.offline.sandbox.protocol.StoredValues;
import org.pbshook.offline.sandbox.protocol.TextParts;
import org.pbshook.offline.sandbox.server.Server;
import org.pbshook.offline.sandbox.site.QmgrOutput;
import org.pbshook.offline.sandbox.site.Site;
import org.pbshook.offline.sandbox.site.SiteEditor;

/** One scenario of {@code commands.jsonl}: commands that a real server was given, and what it did with each. */
record Recording(JsonNode scenario, JsonNode usual) {
    static final Path DIRECTORY = Path.of("src/test/resources/recorded");

    /** Differ from run to run, so only their presence is compared. */
    private static final Pattern VOLATILE =
            Pattern.compile("[cmqes]time|obittime|queue_rank|sample_starttime|history_timestamp|block|eligible_time");
    /** Come from a MoM or a scheduler, or are bookkeeping that the sandbox does not model. */
    private static final Pattern UNMODELLED = Pattern.compile(
            "resources_used\\..*|session_id|jobdir|accrue_type|license|license_info|pcpus|last_.*_time|schedselect_orig|reserve_alter_revert\\..*");

    private static final Pattern DATE =
            Pattern.compile("(?<= on )\\w{3} \\w{3} [ \\d]\\d [\\d:]{8} \\d{4}|\\w{3} \\w{3} \\d\\d at \\d\\d:\\d\\d");
    private static final Map<String, String> NAMES = Map.of("job", "id", "resv", "resvid", "vnode", "name");

    static List<JsonNode> readLines(Path file) {
        try (var rows = new ObjectMapper().readerFor(JsonNode.class).<JsonNode>readValues(file.toFile())) {
            return rows.readAll();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static List<Recording> read(Path file) {
        List<JsonNode> rows = readLines(file);
        return rows.stream()
                .skip(1)
                .map(row -> new Recording(row, rows.getFirst()))
                .toList();
    }

    static List<String> strings(JsonNode array) {
        return array.valueStream().map(JsonNode::asText).toList();
    }

    String name() {
        return scenario.get("site").asText() + ": " + scenario.get("name").asText();
    }

    /** Replays the commands, and describes each difference in the sandbox's answers. */
    List<String> differences(Path scratch) throws IOException {
        Site site = new QmgrOutput()
                .add(DIRECTORY.resolve(scenario.get("site").asText() + ".qmgr"))
                .toSite();
        List<String> hooked = strings(scenario.get("hooked"));
        ScriptedHook hook = new ScriptedHook(hooked);
        Sandbox sandbox = new Sandbox(site, hook);
        ((Server) sandbox.cluster()).skipNumbersBelow(scenario.get("sequence").asLong());
        List<String> differences = new ArrayList<>();
        for (JsonNode step : scenario.get("steps")) {
            hook.follow(step.path("hook"));
            if (step.has("script")) {
                Files.writeString(scratch.resolve("job.sh"), step.get("script").asText());
            }
            String user = step.get("user").asText();
            String home = Caller.ROOT.equals(user) ? "/" : "/home/" + user;
            Caller caller = Caller.login(user, "head", home, "/bin/bash")
                    .inDirectory(home, scratch)
                    .withGroups(List.of(user))
                    .withVariables(attributes(step.path("env"), ""));
            sandbox.setTime(Instant.ofEpochSecond(step.get("at").asLong()).atZone(ZoneOffset.UTC));
            CommandResult result = sandbox.run(caller, strings(step.get("command")));
            List<String> ignored = strings(step.path("ignore"));
            Map<String, String> expected = expected(step, !result.status().isEmpty(), site);
            Map<String, String> actual = actual(result, site);
            new TreeSet<>(Stream.concat(expected.keySet().stream(), actual.keySet().stream())
                            .toList())
                    .stream()
                            .filter(key ->
                                    !ignored.contains(key) && !Objects.equals(expected.get(key), actual.get(key)))
                            .map(key -> "%s: %s is <%s>, not <%s>"
                                    .formatted(
                                            ShellWords.join(result.command()), key, actual.get(key), expected.get(key)))
                            .forEach(differences::add);
        }
        return differences;
    }

    private Map<String, String> expected(JsonNode step, boolean namedAJob, Site site) {
        Map<String, String> facts = new HashMap<>();
        facts.put("accepted", step.get("accepted").asText());
        facts.put("message", step.get("message").asText());
        // A command that failed before it named a job shows none here, where the recording has the latest.
        if (namedAJob || step.get("accepted").asBoolean()) {
            addAll(facts, "shown ", attributes(step.path("shown"), "shown"), ObjectKind.JOB, site);
        }
        int position = 0;
        for (JsonNode event : step.get("events")) {
            String type = event.get("event").asText();
            String label = ++position + " " + type + " ";
            facts.put(label + "requestor", event.get("requestor").asText());
            event.forEachEntry((parameter, object) -> {
                if (object.isObject()) {
                    ObjectKind kind = "management".equals(parameter)
                            ? ObjectKind.SERVER
                            : ObjectKind.named(TextParts.before(parameter, '_'));
                    addAll(facts, label + parameter + " ", attributes(object, type + " " + parameter), kind, site);
                }
            });
        }
        return facts;
    }

    private static Map<String, String> actual(CommandResult result, Site site) {
        Map<String, String> facts = new HashMap<>();
        facts.put("accepted", Boolean.toString(result.accepted()));
        facts.put("message", result.message().startsWith("usage:") ? "" : result.message());
        addAll(facts, "shown ", result.status(), ObjectKind.JOB, site);
        int position = 0;
        for (Decision decision : result.decisions()) {
            Event event = decision.event();
            boolean fromJob = event.type() == EventType.MODIFYVNODE
                    && !Set.of("qmgr", "pbsnodes").contains(result.command().getFirst());
            if (decision.steps().isEmpty() || fromJob) {
                continue;
            }
            String label = ++position + " " + event.type() + " ";
            facts.put(label + "requestor", event.requestor());
            event.objects().forEach((parameter, object) -> {
                if (object.kind() != ObjectKind.QUEUE) {
                    Map<String, String> attributes = new HashMap<>(object.attributes());
                    attributes.put(NAMES.get(object.kind().toString()), object.name());
                    addAll(facts, label + parameter + " ", attributes, object.kind(), site);
                }
            });
            Optional.ofNullable(event.management())
                    .ifPresent(management ->
                            addAll(facts, label + "management ", describe(management), ObjectKind.SERVER, site));
        }
        return facts;
    }

    private static Map<String, String> describe(ManagementRequest management) {
        return Map.of(
                "cmd", Integer.toString(management.cmd()),
                "objtype", Integer.toString(management.objtype()),
                "objname", management.objname(),
                "reply_code", Integer.toString(management.replyCode()),
                "reply_choice", Integer.toString(management.replyChoice()),
                "reply_text", Objects.toString(management.replyText(), ""),
                "attribs",
                        management.attribs().stream()
                                .map(each -> "%s.%s %d %s"
                                        .formatted(
                                                each.name(),
                                                Objects.toString(each.resource(), ""),
                                                each.op(),
                                                each.value()))
                                .collect(Collectors.joining(";")));
    }

    /** An object is recorded as its differences from the usual one of its label; null means absent. */
    private Map<String, String> attributes(JsonNode recorded, String label) {
        Map<String, String> attributes = new LinkedHashMap<>();
        if (recorded.isObject()) {
            usual.path(label).forEachEntry((key, value) -> attributes.put(key, value.asText()));
            recorded.forEachEntry(
                    (key, value) -> attributes.compute(key, (_, _) -> value.isNull() ? null : value.asText()));
        }
        return attributes;
    }

    private static void addAll(
            Map<String, String> facts, String label, Map<String, String> attributes, ObjectKind kind, Site site) {
        attributes.forEach((key, value) -> {
            if (!UNMODELLED.matcher(key).matches()) {
                String seen = label.startsWith("shown") ? value : asHooksSee(kind, key, value, site);
                // The real job was caught while its MoM was still starting it.
                String settled = "substate".equals(key) && "41".equals(seen) ? "42" : seen;
                facts.put(
                        label + key,
                        VOLATILE.matcher(key).matches()
                                ? "set"
                                : DATE.matcher(settled).replaceAll("DATE"));
            }
        });
    }

    /** Evens out the spellings that the bindings treat alike. */
    private static String asHooksSee(ObjectKind kind, String key, String value, Site site) {
        ValueType type =
                SiteEditor.attribute(kind, key).map(ObjectKind.Attribute::type).orElse(ValueType.STR);
        if (type == ValueType.PBS_RESOURCE) {
            type = site.typeOf(AttributeNames.entry(key));
        }
        if (type == ValueType.SIZE && key.startsWith("resources_assigned")) {
            return Size.parse(value).kilobytes().toString();
        }
        return StateCodes.toNumber(
                type,
                type == ValueType.DURATION
                        ? value
                        : StoredValues.toStoredForm(type, value).orElse(value));
    }

    /** Stands in for the native hook of the recording, which made the assignments that each step names. */
    private static final class ScriptedHook implements Decider {
        private final List<String> events;
        private JsonNode plan = new ObjectMapper().missingNode();

        ScriptedHook(List<String> events) {
            this.events = events;
        }

        void follow(JsonNode next) {
            plan = next;
        }

        @Override
        public Decision decide(Event event, Cluster cluster) {
            if (!events.contains(event.type().toString())) {
                return new Decision(event, Optional.empty(), List.of(), List.of());
            }
            JsonNode own = plan.path("event").asText().equals(event.type().toString()) ? plan : plan.path("none");
            Optional<String> refusal = Optional.ofNullable(own.path("reject").textValue());
            List<Change> changes = new ArrayList<>();
            PbsObject object = event.objects().get(event.type().parameters().getFirst());
            if (object != null && (refusal.isEmpty() || event.type() == EventType.RUNJOB)) {
                own.path("set").forEachEntry((key, value) -> {
                    changes.add(new Change(
                            object.kind(),
                            object.name(),
                            key,
                            object.attributes().get(key),
                            value.textValue()));
                });
            }
            Outcome outcome = new Outcome(new Verdict.Accepted(), changes, List.of(), "", false);
            return new Decision(
                    event, refusal, changes, List.of(new Decision.Step("spy", outcome, Duration.ZERO, false)));
        }
    }
}
