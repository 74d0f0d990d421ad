package org.pbshook.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.pbshook.cli.doctor.Doctor;
import org.pbshook.cli.doctor.Finding;
import org.pbshook.files.PbsConf;
import org.pbshook.format.JsonLines;
import org.pbshook.model.SafeText;
import org.pbshook.pbs.LibPbs;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code pbshook doctor}: the site check. */
@Command(
        name = "doctor",
        description = "Checks the set-up that hooks and policies depend on, and changes nothing. Exits 1 on a problem.",
        sortOptions = false,
        footer = {"%nExamples:", "  pbshook doctor", "  pbshook doctor --hooks /etc/pbshook/hooks --json"})
final class DoctorCommand extends Subcommand {
    @Option(names = "--hooks", paramLabel = "DIR", description = "The hook directory. Default: the daemon's.")
    private Optional<Path> hooks = Optional.empty();

    @Option(names = "--json", description = "Prints one line of JSON for each finding.")
    private boolean json;

    @Override
    public Integer call() throws IOException {
        PbsConf conf = PbsConf.load(System.getenv());
        List<Finding> findings = Doctor.examine(conf, new LibPbs(conf), hooks);
        for (Finding finding : findings) {
            out().println(json ? JsonLines.of(finding) : asText(finding));
        }
        long problems = findings.stream()
                .filter(finding -> finding.severity() == Finding.Severity.PROBLEM)
                .count();
        if (!json) {
            out().printf("Problems: %d. Warnings: %d.%n", problems, findings.size() - problems);
        }
        return problems == 0 ? 0 : 1;
    }

    private static String asText(Finding finding) {
        String fix = finding.fix().lines().map(SafeText::oneLine).collect(Collectors.joining("\n       "));
        return "%s (%s): %s\n  fix: %s\n"
                .formatted(finding.severity(), finding.topic(), SafeText.oneLine(finding.cause()), fix);
    }
}
