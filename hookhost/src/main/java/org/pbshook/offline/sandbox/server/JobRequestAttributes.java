package org.pbshook.offline.sandbox.server;

import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.pbshook.chain.Decision;
import org.pbshook.files.CommaList;
import org.pbshook.model.AttributeFormats;
import org.pbshook.model.Change;
import org.pbshook.model.Durations;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.ResourceDef;
import org.pbshook.model.StateCodes;
import org.pbshook.model.ValueType;
import org.pbshook.model.Variables;
import org.pbshook.offline.sandbox.protocol.AttributeNames;
import org.pbshook.offline.sandbox.protocol.PbsError;
import org.pbshook.offline.sandbox.protocol.Refusal;
import org.pbshook.offline.sandbox.protocol.StoredValues;
import org.pbshook.offline.sandbox.site.Site;
import org.pbshook.offline.sandbox.site.SiteEditor;

/** The attributes that a command sent, on their way through the hooks and into a job. */
final class JobRequestAttributes {
    private static final Set<String> FOR_OPERATORS = Set.of(AttributeNames.COMMENT, "eligible_time");
    private static final Set<String> FOR_MANAGERS = Set.of(
            "sched_hint",
            "node_set",
            "ptime",
            "topjob_ineligible",
            "estimated",
            AttributeNames.resource("soft_walltime"),
            AttributeNames.resource("nodect"));
    private static final Set<String> ONLY_AT_SUBMISSION =
            Set.of("interactive", "block", AttributeNames.ARRAY_INDICES, "cred");

    /** Unlike qsub, the server does not complete the id of a job that another depends on. */
    private static final Pattern DEPENDENCY =
            Pattern.compile("on:0*[1-9][0-9]*|(?!on:)\\w+(?::(?:\\\\:|[^:.@])*[.@](?:\\\\:|[^:])*)+:?");

    private final Site site;
    private final ObjectKind kind;
    /** A null value removes a variable. */
    private final Map<String, @Nullable String> values = new LinkedHashMap<>();

    private final Set<String> fromHooks = new HashSet<>();

    JobRequestAttributes(Site site, ObjectKind kind, Map<String, String> written) {
        this.site = site;
        this.kind = kind;
        written.forEach((key, value) -> {
            Optional<String> definedName = resourceOf(key).map(ResourceDef::name);
            values.put(definedName.map(AttributeNames::resource).orElse(key), value);
        });
    }

    /** What hooks see: the values as written, without resources that the server cannot make sense of. */
    PbsObject asSeenByHooks(String name, Map<String, String> more) {
        Map<String, String> visible = new LinkedHashMap<>(more);
        values.forEach((key, value) -> {
            if (!isResource(key) || (resourceOf(key).isPresent() && !isMalformed(key))) {
                // Hooks read a boolean that is neither true nor false as -1.
                boolean undecided =
                        resourceOf(key).filter(JobRequestAttributes::isBoolean).isPresent()
                                && !value.isEmpty()
                                && StateCodes.parseBoolean(value).isEmpty();
                visible.put(key, undecided ? "-1" : value);
            }
        });
        return new PbsObject(kind, name, visible);
    }

    /** The objects of an alteration's event: the request with the variables, and the original if there is one. */
    Map<String, PbsObject> alterationObjects(String name, Optional<Job> original) {
        PbsObject request = asSeenByHooks(name, original.map(Job::variables).orElse(Map.of()));
        return original.map(job -> Map.of(kind.toString(), request, kind + "_o", job.snapshot()))
                .orElse(Map.of(kind.toString(), request));
    }

    /** Applies the hooks' changes. PBS rebuilds the request from what the hooks saw, so malformed values drop out. */
    void applyHookChanges(Decision decision) {
        if (!decision.steps().isEmpty()) {
            values.keySet().removeIf(this::isMalformed);
        }
        applyHookChanges(decision.changes());
        if (!decision.steps().isEmpty()) {
            sortResources();
        }
    }

    /** Sorts the resources in the order of their definitions, which decides the one that a refusal names. */
    private void sortResources() {

        List<ResourceDef> definitions = site.resources().definitions();
        List.copyOf(values.keySet()).stream()
                .filter(key -> resourceOf(key).isPresent())
                .sorted(Comparator.comparing(
                        key -> definitions.indexOf(resourceOf(key).orElseThrow())))
                .forEach(key -> values.put(key, values.remove(key)));
    }

    void applyHookChanges(List<Change> changes) {
        for (Change change : changes) {
            if (change.kind() == kind) {
                values.put(change.key(), change.after());
                fromHooks.add(change.key());
            }
        }
    }

    Set<String> keys() {
        return values.keySet();
    }

    /** Empty if absent. */
    String text(String key) {
        return Objects.toString(values.get(key), "");
    }

    String remove(String key) {
        return Objects.toString(values.remove(key), "");
    }

    boolean isFromHook(String key) {
        return fromHooks.contains(key);
    }

    Optional<ResourceDef> resourceOf(String key) {
        return isResource(key) ? site.resources().findIgnoringCase(AttributeNames.entry(key)) : Optional.empty();
    }

    static boolean isResource(String key) {
        return key.startsWith(AttributeNames.RESOURCE_LIST + ".");
    }

    private boolean isMalformed(String key) {
        return !text(key).isEmpty()
                && resourceOf(key)
                        .filter(known -> !isBoolean(known) && !StoredValues.isValid(known.valueType(), text(key)))
                        .isPresent();
    }

    private static boolean isBoolean(ResourceDef resource) {
        return resource.valueType() == ValueType.PBS_BOOL;
    }

    /** Returns whether any resource was dropped. */
    boolean dropUnknownResources() {
        return values.keySet()
                .removeIf(key -> isResource(key) && resourceOf(key).isEmpty());
    }

    /**
     * Checks each value and stores it in the job.
     *
     * @param privilege whose permissions count, for values that no hook has set
     * @param creating whether the job is new
     */
    void storeIn(Job job, Server.Privilege privilege, boolean creating) {
        Map<String, String> variables = new LinkedHashMap<>();
        values.forEach((key, value) -> {
            if (key.startsWith(Variables.ATTRIBUTE + ".") && value != null) {
                variables.put(AttributeNames.entry(key), value);
                return;
            }
            if (!isFromHook(key) && !mayWrite(key, privilege, creating)) {
                throw PbsError.READ_ONLY.forAttribute(key);
            }
            decode(key, text(key)).ifPresentOrElse(stored -> job.set(key, stored), () -> job.unset(key));
        });
        if (text("Checkpoint").matches("[cw]=0+") || !text("Remove_Files").matches("[oe]*")) {
            throw PbsError.BAD_VALUE.refusal();
        }
        VariableText.reread(variables).forEach((name, value) -> job.set(AttributeNames.variable(name), value));
    }

    private boolean mayWrite(String key, Server.Privilege privilege, boolean creating) {
        if (FOR_MANAGERS.contains(key)) {
            return privilege == Server.Privilege.MANAGER;
        }
        if (FOR_OPERATORS.contains(key)
                || resourceOf(key).filter(JobRequestAttributes::isRestricted).isPresent()) {
            return privilege != Server.Privilege.USER;
        }
        if (kind == ObjectKind.JOB && ONLY_AT_SUBMISSION.contains(key)) {
            return creating;
        }
        // Apart from the cases above, users may write the attributes that hooks may.
        return isResource(key)
                || (!AttributeNames.QUEUE.equals(key)
                        && !SiteEditor.requireAttribute(kind, key).settableIn().contains("-"));
    }

    /** Whether the resource is read-only or invisible to users. */
    static boolean isRestricted(ResourceDef resource) {
        return resource.flags().contains("r") || resource.flags().contains("i");
    }

    static Refusal unknownResource(String key) {
        boolean couldBeOne = AttributeNames.entry(key).matches("[A-Za-z][\\w-]*");
        return (couldBeOne ? PbsError.UNKNOWN_RESOURCE : PbsError.BAD_VALUE).forAttribute(key);
    }

    /** Empty if the value unsets. An empty integer is zero instead. */
    private Optional<String> decode(String key, String value) {
        if (key.startsWith(Variables.ATTRIBUTE)) {
            return Optional.empty();
        }
        ValueType type = isResource(key)
                ? resourceOf(key).orElseThrow(() -> unknownResource(key)).valueType()
                : SiteEditor.requireAttribute(kind, key).type();
        if (type == ValueType.PBS_RESOURCE) {
            return decode(key, site.typeOf(AttributeNames.entry(key)), value);
        }
        boolean isList = resourceOf(key)
                .filter(known -> "string_array".equals(known.type()))
                .isPresent();
        return decode(key, type, isList ? String.join(",", CommaList.split(value)) : value);
    }

    private Optional<String> decode(String key, ValueType type, String value) {
        if (type == ValueType.SANDBOX && value.isEmpty()) {
            throw PbsError.BAD_VALUE.forAttribute(key);
        }
        if (type == ValueType.SELECT || type == ValueType.PLACE) {
            checkSelectOrPlace(type, key, value);
        }
        if (value.isEmpty()) {
            return type == ValueType.PBS_INT || type == ValueType.PRIORITY ? Optional.of("0") : Optional.empty();
        }
        String stored = StoredValues.toStoredForm(type, value)
                .filter(text -> type != ValueType.PROJECT || AttributeFormats.accepts(type, text, site.resources()))
                .filter(text -> type != ValueType.DEPEND
                        || CommaList.split(text).stream().allMatch(DEPENDENCY.asMatchPredicate()))
                .orElseThrow(() -> PbsError.BAD_VALUE.forAttribute(key));
        return Optional.of(
                switch (type) {
                    case HOLD_TYPES -> Holds.normalize(stored);
                    case EMAIL_LIST, USER_LIST, GROUP_LIST, PATH_LIST, STAGING_LIST ->
                        String.join(",", CommaList.split(stored));
                    default -> "reserve_duration".equals(key) ? Long.toString(Durations.parse(stored)) : stored;
                });
    }

    private void checkSelectOrPlace(ValueType type, String key, String value) {
        if (AttributeFormats.accepts(type, value, site.resources())) {
            return;
        }
        Matcher group = Pattern.compile("(?:^|:)group=([\\w-]+)").matcher(value);
        if (type == ValueType.PLACE && group.find()) {
            ResourceDef resource = site.resources()
                    .findIgnoringCase(group.group(1))
                    .orElseThrow(() -> PbsError.UNKNOWN_RESOURCE.forAttribute(key));
            if (!resource.isText()) {
                throw PbsError.NOT_TEXT.forAttribute(key);
            }
        }
        throw PbsError.BAD_VALUE.forAttribute(key);
    }
}
