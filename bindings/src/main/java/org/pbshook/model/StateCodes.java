package org.pbshook.model;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * States and flags have two spellings: commands print words ({@code Q}, {@code True}, {@code offline,down}) where hooks
 * see numbers. A {@link PbsObject} may hold either; this class converts.
 */
public final class StateCodes {
    private static final Set<String> TRUE = Set.of("true", "True", "TRUE", "t", "T", "y", "1");
    private static final Set<String> FALSE = Set.of("false", "False", "FALSE", "f", "F", "n", "0");
    private static final Map<String, Integer> JOB_STATES = parseTable(
            "JOB_STATE_",
            "T=TRANSIT Q=QUEUED H=HELD W=WAITING R=RUNNING E=EXITING X=EXPIRED B=BEGUN M=MOVED F=FINISHED"
                    + " S=SUSPEND U=SUSPEND_USERACTIVE");
    private static final Map<String, Integer> QUEUE_TYPES =
            parseTable("QTYPE_", "Execution=EXECUTION E=EXECUTION Route=ROUTE");
    private static final Map<String, Integer> NODE_TYPES = parseTable("ND_", "PBS=PBS");
    private static final Map<String, Integer> SHARING = parseTable(
            "ND_",
            "default_shared=DEFAULT_SHARED default_excl=DEFAULT_EXCL ignore_excl=IGNORE_EXCL force_excl=FORCE_EXCL"
                    + " default_exclhost=DEFAULT_EXCLHOST force_exclhost=FORCE_EXCLHOST");
    private static final Map<String, Integer> NODE_STATES = parseTable(
            "ND_STATE_",
            "state-unknown=UNKNOWN down=DOWN Stale=STALE offline=OFFLINE job-busy=JOBBUSY job-exclusive=JOB_EXCLUSIVE"
                    + " busy=BUSY initializing=INIT provisioning=PROV wait-provisioning=WAIT_PROV"
                    + " resv-exclusive=RESV_EXCLUSIVE unresolvable=UNRESOLVABLE offline_by_mom=OFFLINE_BY_MOM"
                    + " maintenance=MAINTENANCE sleep=SLEEP");
    private static final int NAMELESS_NODE_STATES =
            Constants.get("ND_STATE_DELETED") | Constants.get("ND_STATE_NEEDS_HELLOSVR");

    private StateCodes() {}

    public static Optional<Boolean> parseBoolean(String text) {
        return TRUE.contains(text) || FALSE.contains(text) ? Optional.of(TRUE.contains(text)) : Optional.empty();
    }

    /** The number that hooks see for a value in either spelling. Values of other types pass unchanged. */
    public static String toNumber(ValueType type, String text) {
        if (text.isEmpty() || Character.isDigit(text.charAt(text.length() - 1))) {
            return text;
        }
        return switch (type) {
            // Commands print "interactive" and "block" as booleans; hooks see integers.
            case PBS_BOOL, PBS_INT ->
                parseBoolean(text).map(value -> value ? "1" : "0").orElse(text);
            case JOB_STATE -> JOB_STATES.getOrDefault(text, -1).toString();
            case QUEUE_TYPE -> QUEUE_TYPES.getOrDefault(text, -1).toString();
            // Whatever state the server is in, that is what its hooks see.
            case SERVER_STATE -> "0";
            case VNODE_NTYPE -> NODE_TYPES.getOrDefault(text, 0).toString();
            case VNODE_SHARING -> SHARING.getOrDefault(text, 0).toString();
            case VNODE_STATE -> Integer.toString(parseNodeState(text));
            default -> text;
        };
    }

    /** The word that commands use for a value in either spelling; empty if the number stands for nothing. */
    public static String toWord(ValueType type, String text) {
        if (!text.matches("-?[0-9]{1,9}")) {
            return text;
        }
        int code = Integer.parseInt(text);
        return switch (type) {
            case PBS_BOOL -> code == 0 ? "False" : "True";
            case JOB_STATE -> wordOf(JOB_STATES, code);
            case QUEUE_TYPE -> wordOf(QUEUE_TYPES, code);
            case VNODE_NTYPE -> wordOf(NODE_TYPES, code);
            case VNODE_SHARING -> wordOf(SHARING, code);
            case VNODE_STATE -> nodeStateWords(code);
            default -> text;
        };
    }

    private static int parseNodeState(String words) {
        int state = 0;
        for (String word : words.split(",")) {
            state |= NODE_STATES.getOrDefault(word.strip(), 0);
        }
        return state;
    }

    private static String nodeStateWords(int state) {
        if (state == 0) {
            return "free";
        }
        List<String> words = new ArrayList<>();
        int unnamed = state & ~NAMELESS_NODE_STATES;
        for (Map.Entry<String, Integer> flag : NODE_STATES.entrySet()) {
            if ((state & flag.getValue()) != 0) {
                words.add(flag.getKey());
                unnamed &= ~flag.getValue();
            }
        }
        return unnamed == 0 ? String.join(",", words) : "";
    }

    private static String wordOf(Map<String, Integer> table, int code) {
        return table.entrySet().stream()
                .filter(entry -> entry.getValue() == code)
                .map(Map.Entry::getKey)
                .findFirst()
                .orElse("");
    }

    /** Reads {@code word=CONSTANT} pairs, keeping their order. */
    private static Map<String, Integer> parseTable(String prefix, String pairs) {
        Map<String, Integer> table = new LinkedHashMap<>();
        for (String pair : pairs.split(" ")) {
            String[] sides = pair.split("=");
            table.put(sides[0], Constants.get(prefix + sides[1]));
        }
        return table;
    }
}
