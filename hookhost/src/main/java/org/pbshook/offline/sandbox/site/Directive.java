package org.pbshook.offline.sandbox.site;

import java.util.List;
import org.pbshook.model.Constants;

/**
 * One {@code qmgr} directive.
 *
 * @param names of the objects; empty for the server
 * @param line where it starts in its text
 */
public record Directive(Verb verb, Target target, List<String> names, List<Setting> settings, int line) {
    public enum Verb {
        CREATE,
        DELETE,
        SET,
        UNSET,
        LIST,
        PRINT,
        ACTIVE,
        IMPORT,
        EXPORT,
        QUIT,
        EXIT,
        HELP;

        public boolean changesSomething() {
            return compareTo(UNSET) <= 0;
        }
    }

    /** An abbreviation means the first target that starts with it. */
    public enum Target {
        SERVER("SERVER"),
        QUEUE("QUEUE"),
        NODE("NODE"),
        RESOURCE("RSC"),
        SCHED("SCHED"),
        HOOK("HOOK"),
        PBSHOOK("PBS_HOOK");

        private final String constant;

        Target(String constant) {
            this.constant = constant;
        }

        /** The {@code objtype} of a management event. */
        public int code() {
            return Constants.get("MGR_OBJ_" + constant);
        }
    }

    /** Named as the {@code BATCH_OP_} constants. */
    public enum Operator {
        SET,
        UNSET,
        INCR,
        DECR
    }

    /** @param key an attribute, or {@code attribute.resource} */
    public record Setting(String key, Operator operator, String value) {}
}
