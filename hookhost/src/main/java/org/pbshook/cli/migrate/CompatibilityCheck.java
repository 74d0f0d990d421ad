package org.pbshook.cli.migrate;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.pbshook.format.Json;
import org.pbshook.hook.Hook;
import org.pbshook.hookdir.HookFiles;
import org.pbshook.interpreter.InProcessRunner;
import org.pbshook.model.Cluster;
import org.pbshook.model.Event;
import org.pbshook.model.EventType;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.Outcome;
import org.pbshook.model.PbsObject;
import org.pbshook.model.Problem;
import org.pbshook.model.ServerFacts;
import org.pbshook.model.Verdict;
import org.pbshook.pbs.NativeHook;
import org.pbshook.script.HostCalls;
import org.pbshook.script.Invocation;
import org.pbshook.script.Library;
import org.pbshook.script.Script;

/** Finds what would keep a native hook's copy from running in pbshook. It imports packages, but does not run the copy. */
public record CompatibilityCheck(InProcessRunner runner, ServerFacts facts) {
    private static final Duration TIMEOUT = Duration.ofMinutes(2);

    /** Each line has its file and line number. */
    public record Report(List<String> problems, List<String> remarks) {
        private static Report of(String problem) {
            return new Report(List.of(problem), List.of());
        }
    }

    /** As {@code import_check.py} sends it. */
    record Finding(String file, int line, String text, boolean problem) {}

    private record EmptyCluster(ServerFacts facts) implements Cluster {
        @Override
        public Optional<PbsObject> find(ObjectKind kind, String name) {
            return Optional.empty();
        }

        @Override
        public List<PbsObject> list(ObjectKind kind, String queue) {
            return List.of();
        }
    }

    public Report check(Path directory, NativeHook original) throws IOException {
        List<Path> files = HookFiles.byName(directory).get(original.name());
        if (files == null) {
            return Report.of("%s has no hook named %s".formatted(directory, original.name()));
        }
        try {
            Hook copy = HookFiles.read(files).toHook(directory, directory);
            if (copy.header().audit()) {
                return Report.of(copy.script().path() + ": with mode=audit, it would enforce nothing");
            }
            HookFiles.Compiler compiler = runner::check;
            compiler.require(copy.script());
            return copy.script().language() == Script.Language.PYTHON
                    ? checkImports(
                            copy,
                            new Library(directory.resolve(HookFiles.LIBRARY).toString(), 0))
                    : new Report(List.of(), List.of());
        } catch (Problem.Found e) {
            return Report.of(e.problem().toString());
        }
    }

    /** The check runs in the hook's place, and so has the hook's configuration and import path. */
    private Report checkImports(Hook copy, Library library) throws IOException {
        Script script = copy.script();
        List<Integer> events =
                copy.header().events().stream().map(EventType::code).toList();
        String source = "from _pbshook import import_check\nimport_check.check(%s)".formatted(events);
        List<String> answers = new ArrayList<>();
        HostCalls receiver = (_, findings) -> {
            answers.add(findings);
            return "null";
        };
        Outcome outcome = runner.run(
                new Script(script.name(), script.language(), script.path(), source, 0, script.config()),
                library,
                TIMEOUT,
                new Invocation(Event.periodic(), List.of(), false, new EmptyCluster(facts), receiver));
        if (outcome.verdict() instanceof Verdict.Failed failed) {
            return Report.of(script.path() + ": its imports could not be checked: " + failed.summary());
        }
        Report report = new Report(new ArrayList<>(), new ArrayList<>());
        for (Finding finding : Json.MAPPER.readValue(answers.getLast(), Finding[].class)) {
            (finding.problem() ? report.problems() : report.remarks())
                    .add(new Problem(finding.file(), finding.line(), finding.text()).toString());
        }
        return report;
    }
}
