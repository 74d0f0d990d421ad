package org.pbshook.cli.doctor;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.pbshook.files.Directories;
import org.pbshook.forwarder.Forwarder;
import org.pbshook.functions.policy.Policy;
import org.pbshook.functions.policy.PolicyCatalog;
import org.pbshook.hook.Hook;
import org.pbshook.hookdir.Dependencies;
import org.pbshook.hookdir.HookFiles;
import org.pbshook.model.EventType;
import org.pbshook.pbs.NativeHook;
import org.pbshook.pbs.settings.LiveSite;
import org.pbshook.pbs.settings.SiteFile;

/** Hooks that can stall the server, stop every job, or run twice. */
final class HookChecks {
    /** A PBS command at the start of a string or the end of a path, as opposed to in a message. */
    private static final Pattern PBS_COMMAND = Pattern.compile(
            "(?:[\"'`/])(q(?:stat|mgr|sub|del|alter|move|hold|rls|run|rerun|select|sig)|pbsnodes|pbs_r(?:stat|sub|del|alter))"
                    + "(?=[\"'`]|\\s+(?:[-$%{\"'`|]|[0-9]))");

    private static final Pattern STARTS_PROCESSES =
            Pattern.compile("\\bsubprocess\\b|\\b(?:system|popen|getoutput|getstatusoutput|spawn[lv]p?e?)\\s*\\(");

    private HookChecks() {}

    static List<Finding> of(LiveSite site, Optional<Path> directory) throws IOException {
        List<Finding> findings = new ArrayList<>();
        Optional<Dependencies> imports =
                directory.isPresent() ? Optional.of(Dependencies.read(directory.get())) : Optional.empty();
        for (Hook hook : site.hooks()) {
            if (hook.header().events().stream().anyMatch(event -> event.delivery() == EventType.Delivery.ANSWERED)) {
                findPbsCommand(Path.of(hook.script().path()), hook.script().source())
                        .ifPresent(findings::add);
                for (String name : imports.isPresent() ? imports.get().modules(hook.name()) : List.<String>of()) {
                    Path module = directory.get().resolve(name);
                    findPbsCommand(module, SiteFile.read(module))
                            .filter(found -> !findings.contains(found))
                            .ifPresent(findings::add);
                }
            }
            if (hook.header().guards(EventType.RUNJOB)
                    && hook.header().events().contains(EventType.RUNJOB)
                    && PolicyCatalog.policiesOf(hook).stream().noneMatch(Policy::guardsStarts)) {
                findings.add(Finding.warning(
                        "on_error",
                        "hook %s stops every job from starting while it fails or the daemon is down"
                                .formatted(hook.name()),
                        "add on_error=accept to the header of " + hook.script().path()));
            }
        }
        for (NativeHook hook : site.server().map(LiveSite.Server::nativeHooks).orElse(List.of())) {
            if (hook.isEnabled() && !hook.name().equals(Forwarder.NAME)) {
                findings.addAll(checkNativeHook(site, hook));
            }
        }
        return findings;
    }

    static List<Path> libraryFiles(Path directory) throws IOException {
        Path library = directory.resolve(HookFiles.LIBRARY);
        if (!Files.isDirectory(library)) {
            return List.of();
        }
        return Directories.walk(library).stream().filter(Files::isRegularFile).toList();
    }

    private static List<Finding> checkNativeHook(LiveSite site, NativeHook hook) throws IOException {
        List<Finding> findings = new ArrayList<>();
        Path file = Forwarder.storedFile(site.conf(), hook.name(), "PY");
        String source = SiteFile.read(file);
        List<EventType> events = hook.events().stream()
                .flatMap(event -> EventType.named(event).stream())
                .toList();
        // The server runs its periodic hooks in another process, and waits for all the others.
        if (events.stream().anyMatch(event -> event != EventType.PERIODIC)) {
            findPbsCommand(file, source).ifPresent(findings::add);
        }
        List<String> code = codeLines(source);
        for (Hook hosted : site.hooks()) {
            boolean same = hosted.name().equals(hook.name())
                    || (!code.isEmpty() && code.equals(codeLines(hosted.script().source())));
            if (same
                    && !hosted.header().audit()
                    && events.stream().anyMatch(hosted.header().events()::contains)) {
                findings.add(Finding.problem(
                        "duplicate",
                        "hook %s is enabled both natively and as %s, so it runs twice"
                                .formatted(hook.name(), hosted.script().path()),
                        Finding.qmgr("set hook %s enabled=false", hook.name())));
            }
        }
        return findings;
    }

    private static List<String> codeLines(String source) {
        return source.lines().filter(line -> !isComment(line)).toList();
    }

    private static boolean isComment(String line) {
        return line.isBlank() || line.stripLeading().startsWith("#");
    }

    private static Optional<Finding> findPbsCommand(Path file, String source) {
        if (codeLines(source).stream().noneMatch(STARTS_PROCESSES.asPredicate())) {
            return Optional.empty();
        }
        List<String> lines = source.lines().toList();
        for (int index = 0; index < lines.size(); index++) {
            Matcher command = PBS_COMMAND.matcher(lines.get(index));
            if (!isComment(lines.get(index)) && command.find()) {
                return Optional.of(Finding.problem(
                        "deadlock",
                        "%s:%d: the hook runs %s while the server waits for the hook, which stalls the server until the alarm"
                                .formatted(file, index + 1, command.group(1)),
                        "ask pbs.server() instead, or move the work to a periodic hook or a hosted jobobit hook"));
            }
        }
        return Optional.empty();
    }
}
