package org.pbshook.offline.sandbox.client;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.pbshook.model.Variables;
import org.pbshook.offline.sandbox.protocol.Caller;
import org.pbshook.offline.sandbox.protocol.Refusal;
import org.pbshook.offline.sandbox.protocol.TextParts;

/** The variables that qsub sends with a job. */
final class JobEnvironment {
    private static final String ORIGIN_PREFIX = "PBS_O_";
    private static final Set<String> NEVER_SENT = Set.of("PBS_JOBCOOKIE", "PBS_INTERACTIVE_COOKIE");

    private final Caller caller;
    private final StringBuilder list = new StringBuilder();

    private JobEnvironment(Caller caller) {
        this.caller = caller;
    }

    /**
     * @param named the value of {@code -v}; empty for none
     * @param all whether {@code -V} was given
     */
    static Map<String, String> of(Caller caller, String named, boolean all) {
        JobEnvironment environment = new JobEnvironment(caller);
        environment.addOriginVariables();
        // qsub reads -v twice, so that a quote or a backslash has to survive two rounds.
        for (String item : items(environment.expand(named))) {
            environment.addUnlessReserved(TextParts.before(item, '='), unquote(TextParts.after(item, '=')));
        }
        if (all) {
            caller.environment().forEach((name, value) -> environment.addUnlessReserved(name, escape(value)));
        }
        return Variables.parse(environment.list.toString());
    }

    private void addOriginVariables() {
        add("PBS_O_HOME", caller.variable("HOME").orElse("/").replace(",", "\\,"));
        for (String name : List.of("LANG", "LOGNAME", "PATH", "MAIL", "SHELL", "TZ")) {
            caller.variable(name).ifPresent(value -> add(ORIGIN_PREFIX + name, value.replace(",", "\\,")));
        }
        add("PBS_O_INTERACTIVE_AUTH_METHOD", "resvport");
        add("PBS_O_INTERACTIVE_ENCRYPT_METHOD", "");
        add("PBS_O_WORKDIR", caller.directory().replace(",", "\\,"));
        add("PBS_O_SYSTEM", "Linux");
    }

    private void addUnlessReserved(String name, String value) {
        if (name.isEmpty()) {
            throw cannotSend();
        }
        if (!isReserved(name)) {
            add(name, value);
        }
    }

    private static boolean isReserved(String name) {
        return name.startsWith(ORIGIN_PREFIX) || NEVER_SENT.contains(name);
    }

    private void add(String name, String value) {
        list.append(name).append('=').append(value).append(',');
    }

    /** Gives every variable of {@code -v} its value. */
    private String expand(String named) {
        List<String> expanded = new ArrayList<>();
        for (String item : items(named)) {
            if (item.contains("=")) {
                expanded.add(TextParts.before(item, '=') + "=" + unquote(TextParts.after(item, '=')));
            } else if (!isReserved(item)) {
                expanded.add(item + "=" + escape(caller.variable(item).orElseThrow(JobEnvironment::cannotSend)));
            }
        }
        return String.join(",", expanded);
    }

    /** Splits at the commas that are neither quoted nor escaped. */
    private static List<String> items(String list) {
        List<String> items = new ArrayList<>();
        char quote = 0;
        int start = 0;
        for (int at = 0; at < list.length(); at++) {
            char c = list.charAt(at);
            if (c == '\\') {
                at++;
            } else if (isQuote(c) && (quote == 0 || quote == c)) {
                quote = quote == 0 ? c : 0;
            } else if (c == ',' && quote == 0) {
                items.add(list.substring(start, at));
                start = at + 1;
            }
        }
        if (start < list.length()) {
            items.add(list.substring(start));
        }
        return items;
    }

    /** Escapes a value from the environment, in which quotes are ordinary characters. */
    private static String escape(String value) {
        return convert(value, true);
    }

    /** Converts a value from the command line, in which quotes protect commas. */
    private static String unquote(String value) {
        return convert(value, false);
    }

    /** A shell function loses the line ends after its semicolons. */
    private static String convert(String text, boolean literal) {
        StringBuilder converted = new StringBuilder();
        char quote = 0;
        String value = text.startsWith("() {") ? text.replace(";\n", ";") : text;
        for (int at = 0; at < value.length(); at++) {
            char c = value.charAt(at);
            if (!literal && isQuote(c) && (quote == 0 || quote == c)) {
                quote = quote == 0 ? c : 0;
                continue;
            }
            boolean escaped =
                    c == '\\' ? !value.startsWith(",", at + 1) : isQuote(c) || (c == ',' && (literal || quote != 0));
            converted.append(escaped ? "\\" : "").append(c);
        }
        if (quote != 0) {
            throw cannotSend();
        }
        return converted.toString();
    }

    private static boolean isQuote(char c) {
        return c == '"' || c == '\'';
    }

    private static Refusal cannotSend() {
        return new Refusal("cannot send environment with the job");
    }
}
