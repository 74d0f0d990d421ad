package org.pbshook.hookdir;

import static org.pbshook.model.SafeText.BYTE_ORDER_MARK;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.pbshook.hook.Header;
import org.pbshook.hook.Header.Wake;
import org.pbshook.model.EventType;
import org.pbshook.model.Problem;
import org.pbshook.model.StateCodes;

/** Reads and edits the comment in a script that holds its {@link Header}. */
public final class HeaderSyntax {
    private static final int MAX_HEADER_LINES = 100;
    private static final List<String> NAMES =
            List.of("event", "order", "alarm", "freq", "enabled", "on_error", "guard", "mode", "wake", "config");
    private static final Pattern HEADER_LINE = Pattern.compile(
            "(?:" + BYTE_ORDER_MARK + ")?\\s*(?:#|//)\\s*hook\\s*:(?=\\s*\\w+\\s*=)", Pattern.CASE_INSENSITIVE);

    private static final Pattern SETTING = Pattern.compile(
            "[\\s,]*+(\\w+)\\s*=\\s*(?:\"([^\"]*)\"|'([^']*)'|([^\\s,]+(?:\\s*,\\s*+(?!\\w+\\s*=)[^\\s,]+)*+))");

    private HeaderSyntax() {}

    private record Setting(Path file, int line, String name, String value) {
        Problem.Found problem(String message) {
            return new Problem.Found(file, line, message);
        }

        Problem.Found invalid(String expected) {
            return problem("invalid %s \"%s\": expected %s".formatted(name, value, expected));
        }

        int number(int min) throws Problem.Found {
            if (!value.matches("-?[0-9]{1,8}") || Integer.parseInt(value) < min) {
                throw invalid(min > 0 ? "a whole number of seconds, 1 or more" : "a whole number");
            }
            return Integer.parseInt(value);
        }

        boolean isFirstOf(String first, String second) throws Problem.Found {
            if (!value.equalsIgnoreCase(first) && !value.equalsIgnoreCase(second)) {
                throw invalid(first + " or " + second);
            }
            return value.equalsIgnoreCase(first);
        }
    }

    /** A setting that is left out has PBS's default. */
    public static Header parse(Path file, String source) throws Problem.Found {
        Map<String, Setting> given = settings(file, source);
        if (given.isEmpty()) {
            String comment = file.toString().endsWith(".js") ? "//" : "#";
            String advice = "start a hook with a line such as \"%s hook: event=queuejob\", and keep modules in lib/";
            throw new Problem.Found(file, 1, "no header: " + advice.formatted(comment));
        }
        if (!given.containsKey("event")) {
            throw given.values().iterator().next().problem("the header names no event");
        }
        Set<EventType> events = events(given.get("event"));
        for (String name : List.of("freq", "wake")) {
            if (given.containsKey(name) && !events.contains(EventType.PERIODIC)) {
                throw given.get(name).problem(name + " is only for event=periodic");
            }
        }
        BiFunction<String, String, Setting> orDefault =
                (name, value) -> given.getOrDefault(name, new Setting(file, 0, name, value));
        Setting enabled = orDefault.apply("enabled", "true");
        return new Header(
                events,
                orDefault.apply("order", "1").number(Integer.MIN_VALUE),
                Duration.ofSeconds(orDefault.apply("alarm", "30").number(1)),
                orDefault.apply("freq", "120").number(1),
                StateCodes.parseBoolean(enabled.value()).orElseThrow(() -> enabled.invalid("true or false")),
                orDefault.apply("on_error", "reject").isFirstOf("reject", "accept"),
                given.containsKey("guard") ? guarded(given.get("guard"), events) : Set.of(),
                orDefault.apply("mode", "enforce").isFirstOf("audit", "enforce"),
                given.containsKey("wake") ? wake(given.get("wake")) : Set.of(),
                given.containsKey("config") ? config(given.get("config")) : "");
    }

    /** The source with only its {@code enabled} setting changed. The source must have a header. */
    public static String withEnabled(String source, boolean enabled) {
        String[] lines = source.split("(?<=\n)");
        boolean placed = false;
        for (int i = 0; i < Math.min(lines.length, MAX_HEADER_LINES); i++) {
            Matcher start = HEADER_LINE.matcher(lines[i]);
            if (start.lookingAt()) {
                lines[i] = replaceEnabled(lines[i], start.end(), placed ? "" : " enabled=" + enabled);
                placed = true;
            }
        }
        return String.join("", lines);
    }

    /** Removes a line's {@code enabled}, and puts the replacement after its other settings, before any comment. */
    private static String replaceEnabled(String line, int start, String replacement) {
        String others = "";
        int end = start;
        for (Matcher next = SETTING.matcher(line);
                next.region(end, line.length()).lookingAt();
                end = next.end()) {
            others += next.group(1).equalsIgnoreCase("enabled") ? "" : next.group();
        }
        // A header line is not recognised if its settings start with a comma.
        return line.substring(0, start) + others.replaceFirst("^\\s*,[\\s,]*", " ") + replacement + line.substring(end);
    }

    /** Whether a source's header leaves its hook enabled, whatever else may be wrong with it. */
    public static boolean isEnabled(String source) {
        try {
            return parse(Path.of(""), source).enabled();
        } catch (Problem.Found _) {
            return true;
        }
    }

    /** A Python source with this header in place of any that it has. */
    public static String withHeader(String source, String settings) {
        List<String> lines = new ArrayList<>(
                List.of(source.replaceFirst("^" + BYTE_ORDER_MARK, "").split("(?<=\n)")));
        lines.subList(0, Math.min(lines.size(), MAX_HEADER_LINES))
                .removeIf(line -> HEADER_LINE.matcher(line).lookingAt());
        // "#!" counts only on the first line, and an encoding only on the first two.
        int at = 0;
        for (int i = 0; i < Math.min(lines.size(), 2); i++) {
            if (lines.get(i).matches("(?s)(?:#!|\\s*#.*coding[:=]).*\n")) {
                at = i + 1;
            }
        }
        lines.add(at, "# hook: " + settings + "\n");
        return String.join("", lines);
    }

    /** Whether a script has a header, valid or not. */
    public static boolean hasHeader(String source) {
        return source.lines()
                .limit(MAX_HEADER_LINES)
                .anyMatch(line -> HEADER_LINE.matcher(line).lookingAt());
    }

    /** Whether PBS knows the event but runs its hooks elsewhere than in the server. */
    private static boolean staysNative(String event) {
        return event.startsWith("execjob_") || event.startsWith("exechost_") || event.equals("provision");
    }

    private static Map<String, Setting> settings(Path file, String source) throws Problem.Found {
        Map<String, Setting> given = new LinkedHashMap<>();
        List<String> lines = source.lines().limit(MAX_HEADER_LINES).toList();
        for (int i = 0; i < lines.size(); i++) {
            Matcher start = HEADER_LINE.matcher(lines.get(i));
            String rest = start.lookingAt() ? lines.get(i).substring(start.end()) : "";
            while (!rest.matches("(?s)[\\s,]*(?:(?:#|//).*)?")) {
                Matcher next = SETTING.matcher(rest);
                if (!next.lookingAt()) {
                    String message = "cannot read \"%s\" in the header: expected name=value".formatted(rest.strip());
                    throw new Problem.Found(file, i + 1, message);
                }
                String name = next.group(1).toLowerCase(Locale.ROOT);
                String value = next.group(next.group(2) != null ? 2 : next.group(3) != null ? 3 : 4);
                Setting setting = new Setting(file, i + 1, name, value);
                if (!NAMES.contains(name)) {
                    throw setting.problem(
                            "unknown attribute \"%s\": expected %s".formatted(name, String.join(", ", NAMES)));
                }
                if (given.put(name, setting) != null) {
                    throw setting.problem(name + " is set twice");
                }
                rest = rest.substring(next.end());
            }
        }
        return given;
    }

    private static Set<EventType> guarded(Setting setting, Set<EventType> events) throws Problem.Found {
        Set<EventType> guarded = events(setting);
        if (!events.containsAll(guarded)) {
            throw setting.invalid("some of the hook's events, " + events);
        }
        return guarded;
    }

    private static Set<Wake> wake(Setting setting) throws Problem.Found {
        Set<Wake> wake = EnumSet.noneOf(Wake.class);
        for (String name : setting.value().strip().split("\\s*,\\s*")) {
            boolean load = new Setting(setting.file(), setting.line(), "wake", name).isFirstOf("load", "prime");
            wake.add(load ? Wake.LOAD : Wake.PRIME);
        }
        return wake;
    }

    private static String config(Setting setting) throws Problem.Found {
        try {
            ConfigLoader.checkFor(setting.value());
            return setting.value();
        } catch (IllegalArgumentException e) {
            throw setting.problem("invalid config: " + e.getMessage());
        }
    }

    private static Set<EventType> events(Setting setting) throws Problem.Found {
        Set<EventType> events = EnumSet.noneOf(EventType.class);
        for (String name : setting.value().strip().toLowerCase(Locale.ROOT).split("\\s*,\\s*")) {
            if (staysNative(name)) {
                throw setting.problem(
                        name + " hooks stay native: pbshook runs neither execution hosts' hooks nor provisioning");
            }
            events.add(EventType.named(name)
                    .orElseThrow(() -> new Setting(setting.file(), setting.line(), "event", name)
                            .invalid("one of " + Arrays.toString(EventType.values()))));
        }
        return events;
    }
}
