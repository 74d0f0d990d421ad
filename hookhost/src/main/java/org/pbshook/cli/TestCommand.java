package org.pbshook.cli;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.pbshook.hookdir.HookFiles;
import org.pbshook.model.SafeText;
import org.pbshook.offline.cases.CaseReports;
import org.pbshook.offline.cases.CaseResult;
import org.pbshook.offline.cases.CaseWriter;
import org.pbshook.offline.cases.JunitXml;
import org.pbshook.offline.cases.Suite;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "test",
        description = {
            "Runs the case files (NAME.cases) beside the hooks. Needs no PBS.",
            "A case is a line such as: qsub -l select=5:ncpus=16 => queue=large",
            "Exits with 1 if a case fails or a hook crashes, and with 2 if a file is invalid."
        },
        sortOptions = false,
        footer = "%nExamples:%n  pbshook test hooks%n  pbshook test hooks/walltime.cases --verbose"
                + "%n  pbshook test hooks --site site.snapshot --junit results.xml")
final class TestCommand extends Subcommand {
    @Parameters(
            paramLabel = "PATH",
            description = "A hook directory, or case files. Default: --hooks, here, or else the daemon's.")
    private List<Path> paths = new ArrayList<>();

    @Option(names = "--hooks", paramLabel = "DIR", description = "The hook directory. Default: where the cases are.")
    private Optional<Path> hooks = Optional.empty();

    @Mixin
    private SiteOptions site;

    @Option(names = "--only", paramLabel = "TEXT", description = "Runs only the cases whose names contain this.")
    private String only = "";

    @Option(names = "--junit", paramLabel = "FILE", description = "Also writes the results as JUnit XML.")
    private Optional<Path> junit = Optional.empty();

    @Option(
            names = {"-v", "--verbose"},
            description = "Lists the cases that pass too.")
    private boolean verbose;

    @Option(names = "--json", description = "Prints one line of JSON for each case, and then a summary.")
    private boolean json;

    private final List<CaseResult> results = new ArrayList<>();
    private final Set<String> printed = new HashSet<>();

    @Override
    public Integer call() throws IOException {
        if (junit.filter(Files::isRegularFile).isPresent()) {
            // An earlier run's results must not stand for a run that cannot start.
            JunitXml.discard(junit.get());
        }
        Suite suite = findSuite();
        Set<String> hooksNotRun = suite.run(site.read(), only, this::report);
        if (results.isEmpty()) {
            throw new UserError("no case has \"%s\" in its name".formatted(only));
        }
        if (json) {
            out().println(CaseReports.jsonSummary(results, hooksNotRun));
        } else {
            out().println(CaseReports.summary(results));
            boolean ranAll = only.isEmpty()
                    && paths.stream().allMatch(Files::isDirectory)
                    && results.stream().noneMatch(result -> result.status() == CaseResult.Status.INVALID);
            if (ranAll && !hooksNotRun.isEmpty()) {
                out().println(SafeText.oneLine("No case ran these hooks: " + String.join(", ", hooksNotRun)));
            }
        }
        if (junit.isPresent()) {
            JunitXml.write(junit.get(), results);
        }
        return results.stream().mapToInt(TestCommand::exitStatus).max().orElseThrow();
    }

    /**
     * Cases run against the hooks beside them. The daemon's directory is used only if no cases or hooks are found here.
     */
    private Suite findSuite() throws IOException {
        try {
            return Suite.find(paths.isEmpty() ? List.of(hooks.orElse(Path.of("."))) : paths, hooks);
        } catch (IOException | UncheckedIOException e) {
            Optional<Path> served = hooks.isPresent() ? Optional.empty() : HooksOption.daemonDirectory();
            if (served.isEmpty() || (paths.isEmpty() && holdsHooks(Path.of("."), Path.of("hooks")))) {
                throw e;
            }
            err().println("Using the daemon's hooks, in " + served.get());
            return Suite.find(paths.isEmpty() ? List.of(served.get()) : paths, served);
        }
    }

    private static boolean holdsHooks(Path... directories) throws IOException {
        for (Path directory : directories) {
            if (Files.isDirectory(directory) && HookFiles.containsHooks(directory, CaseWriter.FILE_SUFFIX)) {
                return true;
            }
        }
        return false;
    }

    private void report(CaseResult result) {
        results.add(result);
        boolean passed = result.status() == CaseResult.Status.PASSED;
        if (json) {
            out().println(CaseReports.json(result));
        } else if (verbose || !passed) {
            String text = CaseReports.text(result);
            // A mistake in a line that all cases share is printed once.
            if (printed.add(text)) {
                out().print(passed ? text : text + "\n");
                out().flush();
            }
        }
    }

    private static int exitStatus(CaseResult result) {
        return switch (result.status()) {
            case PASSED -> 0;
            case FAILED, CRASHED -> 1;
            case INVALID -> 2;
        };
    }
}
