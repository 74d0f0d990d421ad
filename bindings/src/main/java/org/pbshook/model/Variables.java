package org.pbshook.model;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/**
 * A job's {@code Variable_List}. Values stay in PBS's escaped form, as hooks see them: a backslash stands before each
 * comma, quote and backslash.
 */
public final class Variables {
    public static final String ATTRIBUTE = "Variable_List";

    private static final String ESCAPABLE = ",'\"\\";
    private static final Set<String> RESERVED = Set.of(
            "PBS_ENVIRONMENT",
            "PBS_JOBDIR",
            "PBS_JOBID",
            "PBS_JOBNAME",
            "PBS_NODEFILE",
            "PBS_O_HOME",
            "PBS_O_HOST",
            "PBS_O_LANG",
            "PBS_O_LOGNAME",
            "PBS_O_MAIL",
            "PBS_O_PATH",
            "PBS_O_QUEUE",
            "PBS_O_SHELL",
            "PBS_O_SYSTEM",
            "PBS_O_TZ",
            "PBS_O_WORKDIR",
            "PBS_QUEUE",
            "TMPDIR");

    private Variables() {}

    /** Splits {@code A=1,B=x\,y}. Items without a value are dropped. */
    public static Map<String, String> parse(String list) {
        Map<String, String> variables = new LinkedHashMap<>();
        int start = 0;
        int at = 0;
        while (at <= list.length()) {
            if (at == list.length() || list.charAt(at) == ',') {
                String item = list.substring(start, at);
                int equals = item.indexOf('=');
                if (equals >= 0) {
                    variables.put(item.substring(0, equals), escapeStrayBackslashes(item.substring(equals + 1)));
                }
                start = at + 1;
            }
            at += at + 1 < list.length() && list.charAt(at) == '\\' ? 2 : 1;
        }
        return variables;
    }

    /** Doubles each backslash that neither escapes something nor follows another, as PBS does on assignment. */
    public static String escapeStrayBackslashes(String value) {
        if (value.indexOf('\\') < 0) {
            return value;
        }
        StringBuilder escaped = new StringBuilder();
        for (int i = 0; i < value.length(); i++) {
            boolean stray = value.charAt(i) == '\\'
                    && (i == 0 || value.charAt(i - 1) != '\\')
                    && (i + 1 == value.length() || ESCAPABLE.indexOf(value.charAt(i + 1)) < 0);
            escaped.append(value.charAt(i)).append(stray ? "\\" : "");
        }
        return escaped.toString();
    }

    /** Whether PBS sets this variable itself and keeps hooks from assigning it. */
    public static boolean isReserved(String name) {
        return RESERVED.contains(name);
    }
}
