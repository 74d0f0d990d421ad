package org.pbshook.offline.sandbox.site;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.pbshook.files.CommaList;

/** Reads what {@code pbsnodes -av} printed, as the directives that would create those vnodes without their jobs. */
final class PbsnodesOutput {
    private static final Pattern ATTRIBUTE = Pattern.compile("\\s*([\\w.-]+) = ?(.*)");
    private static final Pattern NAME = Pattern.compile("\\s*([^\\s=]+)\\s*");
    private static final Pattern START = Pattern.compile("(?m)^[ \\t]*[^\\s=]+[ \\t]*\\R[ \\t]*(?:Mom|state|ntype) = ");
    private static final Pattern FROM_JOBS = Pattern.compile("jobs|resv|resources_assigned\\..*|last_\\w+_time");
    private static final Pattern BUSY = Pattern.compile("job-.*|resv-exclusive|free");

    private PbsnodesOutput() {}

    static boolean isOne(String text) {
        return START.matcher(text).find();
    }

    static List<Directive> parse(String source, String text) {
        List<Directive> vnodes = new ArrayList<>();
        int number = 0;
        for (String line : text.lines().toList()) {
            number++;
            Matcher attribute = ATTRIBUTE.matcher(line);
            Matcher name = NAME.matcher(line);
            if (attribute.matches() && !vnodes.isEmpty()) {
                addSetting(
                        vnodes.getLast(), attribute.group(1), attribute.group(2).strip());
            } else if (name.matches() && !DirectiveParser.isTerminalLine(line)) {
                vnodes.add(new Directive(
                        Directive.Verb.CREATE,
                        Directive.Target.NODE,
                        List.of(name.group(1)),
                        new ArrayList<>(),
                        number));
            } else if (!line.isBlank() && !DirectiveParser.isTerminalLine(line)) {
                throw new IllegalArgumentException(
                        "%s:%d: expected a vnode's name, or a line such as \"state = free\", as pbsnodes -av prints"
                                .formatted(source, number));
            }
        }
        for (Directive vnode : vnodes) {
            if (vnode.settings().stream().anyMatch(setting -> setting.value().equals("<various>"))) {
                throw new IllegalArgumentException(
                        "%s:%d: this host's vnodes are summed up; use pbsnodes -av instead of -a"
                                .formatted(source, vnode.line()));
            }
        }
        return vnodes;
    }

    private static void addSetting(Directive vnode, String key, String value) {
        String kept = key.equals("state")
                ? CommaList.split(value).stream()
                        .filter(BUSY.asMatchPredicate().negate())
                        .collect(Collectors.joining(","))
                : value;
        if (!kept.isEmpty() && !FROM_JOBS.matcher(key).matches()) {
            vnode.settings().add(new Directive.Setting(key, Directive.Operator.SET, kept));
        }
    }
}
