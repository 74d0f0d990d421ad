package org.pbshook.script;

import static org.pbshook.script.ScriptError.Kind.ASSERTION;
import static org.pbshook.script.ScriptError.Kind.BAD_ATTRIBUTE_VALUE;
import static org.pbshook.script.ScriptError.Kind.LOOKUP;

import java.time.Instant;
import org.pbshook.model.EventType;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.ValueType;
import org.pbshook.model.Variables;

/** Which assignments each event allows. The checks come in PBS's order, since that decides which error is raised. */
final class WriteRules {
    private WriteRules() {}

    /** @param resource whether the assignment is to one resource inside the attribute */
    static void checkTarget(EventType event, HookObject hookObject, String attribute, boolean resource) {
        if (isReadOnly(event, hookObject, attribute, resource)) {
            throw BAD_ATTRIBUTE_VALUE.of("attribute '%s' is part of a readonly object", attribute);
        }
        if (attribute.equals(Variables.ATTRIBUTE)) {
            throw BAD_ATTRIBUTE_VALUE.of("attribute '%s' cannot be directly set.", attribute);
        }
        ObjectKind kind = hookObject.kind;
        switch (event) {
            case QUEUEJOB, POSTQUEUEJOB, MODIFYJOB -> checkRequest(event, ObjectKind.JOB, kind, attribute, resource);
            case RESVSUB, MODIFYRESV -> checkRequest(event, ObjectKind.RESV, kind, attribute, resource);
            case MOVEJOB, RUNJOB -> {
                if (!isSettable(event, kind, attribute)) {
                    throw ASSERTION.of("cannot set a %s's <%s> under a %s event", kind, attribute, event);
                }
            }
            case PERIODIC -> {
                if (kind != ObjectKind.VNODE && !resource) {
                    throw ASSERTION.of("Can only set node,resource attributes under periodic event.");
                }
            }
            default -> throw ASSERTION.of("Unexpected event");
        }
        if (!resource && kind.attribute(attribute).type() == ValueType.PBS_RESOURCE) {
            throw ASSERTION.of("can't set the head resource '%s' directly ", attribute);
        }
    }

    static void checkValue(String attribute, String text, Instant now) {
        if (attribute.equals("Execution_Time") && !text.isEmpty() && Double.parseDouble(text) < now.getEpochSecond()) {
            throw BAD_ATTRIBUTE_VALUE.of("exec_time '%s' not in the future", text);
        }
        if (attribute.equals("run_count") && (text.isEmpty() || text.startsWith("-"))) {
            throw BAD_ATTRIBUTE_VALUE.of("run_count value must be >= 0");
        }
    }

    /** In an event about a stored job, the job itself is writable, but few of its resource lists are. */
    private static boolean isReadOnly(EventType event, HookObject hookObject, String attribute, boolean resource) {
        if (resource && hookObject.access == HookObject.Access.TRACKED && hookObject.kind == ObjectKind.JOB) {
            return switch (event) {
                case MOVEJOB -> true;
                case POSTQUEUEJOB, RUNJOB -> !attribute.equals("Resource_List");
                default -> false;
            };
        }
        return hookObject.access == HookObject.Access.READ_ONLY;
    }

    private static void checkRequest(
            EventType event, ObjectKind subject, ObjectKind kind, String attribute, boolean resource) {
        if (kind != subject && !resource) {
            throw ASSERTION.of("Can only set %s,resource attributes under %s event.", subject, event);
        }
        // The lists of MoMs belong to the Python object; the server has no such attributes.
        if (!subject.attributes().containsKey(attribute) || attribute.endsWith("_mom_list")) {
            throw LOOKUP.of("%s attribute '%s' not found", subject, attribute);
        }
        if (!isSettable(event, subject, attribute)) {
            throw BAD_ATTRIBUTE_VALUE.of("%s attribute '%s' is readonly", subject, attribute);
        }
    }

    private static boolean isSettable(EventType event, ObjectKind kind, String attribute) {
        return kind.attribute(attribute).settableIn().contains(event.toString());
    }
}
