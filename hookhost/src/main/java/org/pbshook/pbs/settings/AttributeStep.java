package org.pbshook.pbs.settings;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.pbshook.files.CommaList;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.pbs.SchedulerStatus;

/**
 * The value of an attribute.
 *
 * @param type as {@code qmgr} names it: server, queue, node or sched
 * @param name empty for the server
 */
@JsonIgnoreProperties("adds") // Files of version 1 may have this member, always as false.
record AttributeStep(String type, String name, String key, String value) implements SetupStep {
    static AttributeStep of(PbsObject object, String key, String value) {
        return switch (object.kind()) {
            case SERVER -> new AttributeStep("server", "", key, value);
            case QUEUE -> new AttributeStep("queue", object.name(), key, value);
            case VNODE -> new AttributeStep("node", object.name(), key, value);
            default -> throw new IllegalArgumentException("qmgr cannot change a " + object.kind());
        };
    }

    /** The attribute's whole value: empty text if it is not set, and nothing if its object is gone. */
    Optional<String> current(LiveSite site) {
        return site.server().flatMap(this::attributes).map(attributes -> attributes.getOrDefault(key, ""));
    }

    private Optional<Map<String, String>> attributes(LiveSite.Server server) {
        if (type.equals("sched")) {
            return server.schedulers().stream()
                    .filter(scheduler -> scheduler.name().equals(name))
                    .map(SchedulerStatus::attributes)
                    .findFirst();
        }
        ObjectKind kind = type.equals("node") ? ObjectKind.VNODE : ObjectKind.valueOf(type.toUpperCase(Locale.ROOT));
        return server.cluster().find(kind, name).map(PbsObject::attributes);
    }

    @Override
    public boolean isDone(LiveSite site) {
        return current(site).map(this::isDone).orElse(true);
    }

    boolean isDone(String now) {
        return CommaList.split(now).equals(CommaList.split(value))
                || (value.matches("(?i)true|false") && value.equalsIgnoreCase(now));
    }

    @Override
    public String instruction(LiveSite site) {
        return directive(value);
    }

    String directive(String operand) {
        String quote = operand.matches("[\\w.:+/@-]+") ? "" : operand.contains("\"") ? "'" : "\"";
        return ShellCommands.qmgr(
                operand.isEmpty()
                        ? "unset %s %s".formatted(object(), key)
                        : "set %s %s = %s".formatted(object(), key, quote + operand + quote));
    }

    String object() {
        return (type + " " + name).strip();
    }

    @Override
    public String target() {
        return object() + " " + key;
    }
}
