package org.pbshook.offline.cases;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.pbshook.allocations.Balance;
import org.pbshook.chain.Decision;
import org.pbshook.model.Change;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.ResourceDef;
import org.pbshook.model.ValueType;
import org.pbshook.model.Variables;
import org.pbshook.model.Verdict;
import org.pbshook.offline.hooks.OfflineHooks;
import org.pbshook.offline.sandbox.CommandResult;
import org.pbshook.offline.sandbox.Sandbox;
import org.pbshook.offline.sandbox.protocol.AttributeNames;
import org.pbshook.offline.sandbox.protocol.StoredValues;
import org.pbshook.offline.sandbox.protocol.TextParts;
import org.pbshook.offline.sandbox.site.SiteEditor;

/**
 * Looks up the keys of a line's expectations after the line has run. An unknown key is an {@link
 * IllegalArgumentException}, so that a misspelt key never passes for unset.
 *
 * @param subject the job or reservation that the line was about
 * @param pending changes that the sandbox has not been given, which are those of an {@code event} line
 */
record ActualValues(
        Sandbox sandbox,
        OfflineHooks hooks,
        HookSelections selections,
        CommandResult result,
        Optional<PbsObject> subject,
        List<Change> pending) {
    static final String LOG = "log";
    static final String MESSAGE = "message";

    private static final String OTHER_KEYS = "message, by, log, changes, restart_cycle, usage/ENTITY, state/HOOK/KEY,"
            + " allocation/PROJECT/KEY, vnode/NAME/KEY, queue/NAME/KEY, job/NUMBER/KEY or server/KEY";

    ActualValue lookUp(String key) {
        return switch (key) {
            case MESSAGE -> ActualValue.of(result.message(), ValueType.STR);
            case "by" -> ActualValue.of(rejectingHook().orElse(""), ValueType.STR);
            case LOG -> new ActualValue(result.log(), ValueType.STR, ActualValue.Form.SINGLE);
            case "changes" -> ActualValue.of(Long.toString(changeCount()), ValueType.PBS_FLOAT);
            case "restart_cycle" ->
                ActualValue.of(
                        StoredValues.booleanText(result.decisions().stream().anyMatch(Decision::restartCycle)),
                        ValueType.PBS_BOOL);
            default -> key.matches("[a-z]+/.*") ? lookUpPath(key) : attribute(requireSubject(key), key);
        };
    }

    private PbsObject requireSubject(String key) {
        return subject.orElseThrow(() -> new IllegalArgumentException(
                "cannot expect %s, since there is no job here: expected %s".formatted(key, OTHER_KEYS)));
    }

    Stream<Decision.Step> steps() {
        return result.decisions().stream().flatMap(decision -> decision.steps().stream());
    }

    Optional<String> rejectingHook() {
        return steps().filter(step -> !step.audited() && step.outcome().verdict() instanceof Verdict.Rejected)
                .map(Decision.Step::hook)
                .findFirst();
    }

    /** An attribute that several hooks assign counts once. */
    private long changeCount() {
        return result.decisions().stream()
                .flatMap(decision -> decision.changes().stream())
                .map(change -> List.of(change.kind(), change.object(), change.key()))
                .distinct()
                .count();
    }

    private ActualValue lookUpPath(String key) {
        String kind = TextParts.before(key, '/');
        String path = TextParts.after(key, '/');
        return switch (kind) {
            case "usage" -> usage(path);
            case "allocation" -> allocation(path);
            case "state" -> state(TextParts.before(path, '/'), TextParts.after(path, '/'));
            case "server" -> attribute(find(ObjectKind.SERVER, ""), path);
            case "vnode", "queue", "job", "resv" ->
                attribute(find(ObjectKind.named(kind), TextParts.before(path, '/')), TextParts.after(path, '/'));
            default -> throw new IllegalArgumentException("unknown key \"%s\": expected %s".formatted(key, OTHER_KEYS));
        };
    }

    private ActualValue usage(String entity) {
        double usage =
                hooks.fairshare().tree(sandbox.cluster()).findOrNew(entity).usage();
        return ActualValue.of(BigDecimal.valueOf(usage).stripTrailingZeros().toPlainString(), ValueType.PBS_FLOAT);
    }

    private ActualValue allocation(String path) {
        int slash = Math.max(0, path.lastIndexOf('/'));
        Balance balance;
        try {
            balance = hooks.allocations()
                    .balance(path.substring(0, slash), hooks.hooks(), sandbox.cluster())
                    .orElseThrow(() -> new IllegalArgumentException(
                            "cannot expect allocation/%s, since the project has no grant".formatted(path)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        double hours = switch (path.substring(slash + 1)) {
            case "granted" -> balance.granted();
            case "spent" -> balance.spent();
            case "reserved" -> balance.reserved();
            case "available" -> balance.available();
            default ->
                throw new IllegalArgumentException(
                        "unknown key \"allocation/%s\": expected granted, spent, reserved or available at its end"
                                .formatted(path));
        };
        return ActualValue.of(BigDecimal.valueOf(hours).stripTrailingZeros().toPlainString(), ValueType.PBS_FLOAT);
    }

    private ActualValue state(String hook, String key) {
        return ActualValue.of(
                hooks.state().get(selections.named(hook).name(), key).orElse(""), ValueType.STR, ActualValue.Form.JSON);
    }

    private PbsObject find(ObjectKind kind, String name) {
        return sandbox.show(kind, name)
                .orElseThrow(() -> new IllegalArgumentException("there is no %s \"%s\"".formatted(kind, name)))
                .with(pending);
    }

    /**
     * A bare resource name means {@code Resource_List} for a job or reservation, and otherwise {@code
     * resources_available}.
     */
    private ActualValue attribute(PbsObject object, String key) {
        Map<String, String> values = object.attributes();
        Optional<ObjectKind.Attribute> known = SiteEditor.attribute(object.kind(), key);
        if (known.isEmpty() && !values.containsKey(key)) {
            boolean isJobOrResv = object.kind() == ObjectKind.JOB || object.kind() == ObjectKind.RESV;
            return resource(object, isJobOrResv ? AttributeNames.RESOURCE_LIST : "resources_available", key)
                    .orElseThrow(() -> new IllegalArgumentException(
                            "unknown key \"%s\": expected a resource, an attribute of a %s, %s"
                                    .formatted(key, object.kind(), OTHER_KEYS)));
        }
        String attribute = known.map(ObjectKind.Attribute::name).orElse(key);
        ValueType type = known.map(ObjectKind.Attribute::type).orElse(ValueType.STR);
        String entry = known.isPresent() ? AttributeNames.entry(key) : "";
        boolean hasEntries = type == ValueType.PBS_RESOURCE || Variables.ATTRIBUTE.equals(attribute);
        if (hasEntries == entry.isEmpty()) {
            throw new IllegalArgumentException(
                    "unknown key \"%s\": expected %s%s".formatted(key, attribute, hasEntries ? ".NAME" : ""));
        }
        if (type == ValueType.PBS_RESOURCE) {
            return resource(object, attribute, entry)
                    .orElseThrow(() -> new IllegalArgumentException(
                            "unknown key \"%s\": the site has no resource %s".formatted(key, entry)));
        }
        return hasEntries
                ? ActualValue.of(values.getOrDefault(AttributeNames.variable(entry), ""), ValueType.STR)
                : ActualValue.of(values.getOrDefault(attribute, ""), type);
    }

    private Optional<ActualValue> resource(PbsObject object, String attribute, String name) {
        Optional<ResourceDef> known = sandbox.cluster().facts().resources().findIgnoringCase(name);
        Optional<String> value =
                object.get(attribute + "." + known.map(ResourceDef::name).orElse(name));
        // A limit such as max_run_res.mem holds a list of entities, whatever its resource.
        boolean isLimit = attribute.contains("_res");
        boolean isList = isLimit || known.map(ResourceDef::type).equals(Optional.of("string_array"));
        ValueType type =
                isLimit ? ValueType.STR : known.map(ResourceDef::valueType).orElse(ValueType.STR);
        return value.or(() -> known.map(_ -> ""))
                .map(text -> ActualValue.of(text, type, isList ? ActualValue.Form.LIST : ActualValue.Form.SINGLE));
    }
}
