package org.pbshook.model;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/** The integer constants of PBS's hook module, such as {@code JOB_STATE_HELD}. */
public final class Constants {
    /** Each {@code REVERSE_} table of the module, and the prefix of the constants that it lists. */
    public static final Map<String, String> REVERSE_TABLES = Map.of(
            "REVERSE_ATR_VFLAGS", "ATR_VFLAG_",
            "REVERSE_BATCH_OPS", "BATCH_OP_",
            "REVERSE_BRP_CHOICES", "BRP_CHOICE_",
            "REVERSE_HOOK_EVENT", "HOOK_EVENT_",
            "REVERSE_JOB_STATE", "JOB_STATE_",
            "REVERSE_JOB_SUBSTATE", "JOB_SUBSTATE_",
            "REVERSE_MGR_CMDS", "MGR_CMD_",
            "REVERSE_MGR_OBJS", "MGR_OBJ_",
            "REVERSE_NODE_STATE", "ND_STATE_",
            "REVERSE_RESV_STATE", "RESV_STATE_");

    private static final Map<String, Integer> VALUES = load();

    private Constants() {}

    public static Map<String, Integer> all() {
        return VALUES;
    }

    public static int get(String name) {
        return Objects.requireNonNull(VALUES.get(name), name);
    }

    /** The names of the constants with this prefix, by value. */
    public static Map<Integer, String> named(String prefix) {
        Map<Integer, String> names = new LinkedHashMap<>();
        VALUES.forEach((name, value) -> {
            if (name.startsWith(prefix)) {
                names.put(value, name);
            }
        });
        return names;
    }

    private static Map<String, Integer> load() {
        Map<String, Integer> values = new LinkedHashMap<>();
        for (String[] row : JarResources.readTable("constants.tsv")) {
            values.put(row[0], Integer.valueOf(row[1]));
        }
        return Collections.unmodifiableMap(values);
    }
}
