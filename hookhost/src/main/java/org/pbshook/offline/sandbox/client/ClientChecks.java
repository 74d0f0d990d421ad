package org.pbshook.offline.sandbox.client;

import java.nio.file.Files;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.pbshook.files.CommaList;
import org.pbshook.model.AttributeFormats;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.ResourceDef;
import org.pbshook.model.ResourceTable;
import org.pbshook.model.Select;
import org.pbshook.model.ValueType;
import org.pbshook.offline.sandbox.protocol.AttributeNames;
import org.pbshook.offline.sandbox.protocol.Caller;
import org.pbshook.offline.sandbox.protocol.PbsError;
import org.pbshook.offline.sandbox.protocol.Refusal;
import org.pbshook.offline.sandbox.protocol.StoredValues;

/** The checks of PBS's client library, which come before any hook. It knows the built-in resources only. */
final class ClientChecks {
    /** The built-in resources that the client library leaves to the server to check. */
    private static final Set<String> UNCHECKED = Set.of(
            "place",
            "naccelerators",
            "accelerator",
            "accelerator_memory",
            "nchunk",
            "start_time",
            "pcap_node",
            "pcap_accelerator");

    private static final Set<String> NEVER_NEGATIVE =
            Set.of("ncpus", "nodect", "mpiprocs", "ompthreads", "cpupercent", "run_count", AttributeNames.MAX_SUBJOBS);

    private static final Pattern PREEMPT_TARGETS = Pattern.compile("(?is)none|.*(?:queue|Resource_List\\.[\\w-]+)=.+");
    private static final Pattern HOST_AND_PATH = Pattern.compile("[A-Za-z0-9.-]*:.*");
    private static final Pattern JOB_NUMBER = Pattern.compile("(?<=:)([0-9]+(?:\\[])?)(?=[:@]|$)");

    private ClientChecks() {}

    /**
     * Checks a request, and completes its paths and job ids.
     *
     * @param optionFor the letter of the option that sets an attribute
     */
    static void verify(
            ObjectKind kind,
            Map<String, String> request,
            ClientEnvironment client,
            Function<String, Character> optionFor) {
        request.replaceAll((key, value) -> {
            if (AttributeNames.RESOURCE_LIST.equals(AttributeNames.attribute(key))) {
                checkResource(AttributeNames.RESOURCE_LIST, AttributeNames.entry(key), value);
                return value;
            }
            ValueType type = Optional.ofNullable(kind.attributes().get(key))
                    .map(ObjectKind.Attribute::type)
                    .orElseThrow(PbsError.UNKNOWN_ATTRIBUTE::refusal);
            if (type == ValueType.NAME && value.length() > AttributeFormats.MAX_JOB_NAME) {
                throw new Refusal((kind == ObjectKind.JOB ? "Job" : "Reservation") + " name is too long ");
            }
            if (!isWellFormed(key, type, value)) {
                throw Options.illegal(optionFor.apply(key));
            }
            return switch (type) {
                case PATH -> completePath(value.stripLeading(), client.caller());
                case DEPEND -> completeIds(value, client.server());
                default -> value;
            };
        });
    }

    private static boolean isWellFormed(String key, ValueType type, String value) {
        return switch (key) {
            case "Remove_Files" -> value.matches("[oe]+");
            case "preempt_targets" -> PREEMPT_TARGETS.matcher(value).matches();
            case "tolerate_node_failures" -> Set.of("all", "job_start", "none").contains(value);
            default ->
                switch (type) {
                    case ACL, PROJECT -> true;
                    case SIZE -> value.isEmpty() || (!value.startsWith("-") && StoredValues.isValid(type, value));
                    default -> AttributeFormats.accepts(type, value, ResourceTable.BUILT_IN) && fits(key, type, value);
                };
        };
    }

    private static boolean fits(String name, ValueType type, String value) {
        return NEVER_NEGATIVE.contains(name)
                ? StoredValues.toStoredForm(type, value)
                        .filter(number -> !number.startsWith("-"))
                        .isPresent()
                : value.isEmpty() || StoredValues.isValid(type, value);
    }

    private static void checkResource(String list, String name, String value) {

        Optional<ResourceDef> known =
                ResourceTable.BUILT_IN.findIgnoringCase(name).filter(resource -> !UNCHECKED.contains(resource.name()));
        if (known.isEmpty()) {
            return;
        }
        ValueType type = known.get().valueType();
        if (!isWellFormed(known.get().name(), type, value)) {
            throw PbsError.BAD_VALUE.forAttribute(list + "." + name);
        }
        if (type == ValueType.SELECT) {
            for (Select.Chunk chunk : Select.parse(value).chunks()) {
                chunk.resources().forEach(resource -> checkResource(name, resource.getKey(), resource.getValue()));
            }
        }
    }

    private static String completePath(String path, Caller caller) {
        if (HOST_AND_PATH.matcher(path).matches()) {
            return path.startsWith(":") ? caller.host() + path : path;
        }
        boolean isDirectory =
                !path.endsWith("/") && Files.isDirectory(caller.files().resolve(path));
        String start = path.startsWith("/") ? "" : caller.directory() + "/";
        return caller.host() + ":" + start + path + (isDirectory ? "/" : "");
    }

    private static String completeIds(String depend, String server) {
        return CommaList.split(depend).stream()
                .map(item -> item.startsWith("on:")
                        ? item
                        : JOB_NUMBER.matcher(item).replaceAll("$1." + Matcher.quoteReplacement(server)))
                .collect(Collectors.joining(","));
    }
}
