package org.pbshook.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Optional;
import org.pbshook.files.Directories;
import org.pbshook.format.ShellWords;
import org.pbshook.hookdir.HeaderSyntax;
import org.pbshook.model.EventType;
import org.pbshook.offline.cases.CaseWriter;
import org.pbshook.offline.cases.HookTemplate;
import org.pbshook.script.Script;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "new",
        description = "Writes a starter hook, in audit mode, and its passing cases. Overwrites nothing.",
        sortOptions = false,
        footer = "%nExamples:%n  pbshook new hooks/walltime%n  pbshook new --event jobobit hooks/failures.js")
final class NewCommand extends Subcommand {
    private static final String PYTHON = HookTemplate.fileSuffix(Script.Language.PYTHON);
    private static final String JAVASCRIPT = HookTemplate.fileSuffix(Script.Language.JAVASCRIPT);

    @Parameters(
            paramLabel = "NAME",
            description = "The hook's name or path. NAME.js is JavaScript; NAME and NAME.py are Python.")
    private String nameOrPath;

    @Option(
            names = "--hooks",
            paramLabel = "DIR",
            description =
                    "Where to write. It is made if need be. Default: here, but for a bare NAME on the server's host the daemon's directory, with the hook switched off.")
    private Optional<Path> hooks = Optional.empty();

    @Option(
            names = "--event",
            paramLabel = "EVENT",
            description = "One of ${COMPLETION-CANDIDATES}. Default: queuejob.")
    private EventType event = EventType.QUEUEJOB;

    @Override
    public Integer call() throws IOException {
        Script.Language language =
                nameOrPath.endsWith(JAVASCRIPT) ? Script.Language.JAVASCRIPT : Script.Language.PYTHON;
        String name = nameOrPath.substring(nameOrPath.lastIndexOf('/') + 1).replaceFirst("\\.(py|js)$", "");
        if (!name.matches("\\w[\\w-]{0,99}")) {
            throw new UserError("invalid name \"%s\": expected letters, digits, _ and -, then .py, .js or no ending"
                    .formatted(nameOrPath));
        }
        Optional<Path> served = hooks.isPresent() || nameOrPath.contains("/")
                ? Optional.empty()
                : HooksOption.daemonDirectory().filter(Files::isWritable);
        Path target = hooks.or(() -> served).orElse(Path.of("")).resolve(nameOrPath);
        for (String ending : List.of(PYTHON, JAVASCRIPT, CaseWriter.FILE_SUFFIX)) {
            if (Files.exists(target.resolveSibling(name + ending), LinkOption.NOFOLLOW_LINKS)) {
                throw new UserError(target.resolveSibling(name + ending) + " exists already; choose another name");
            }
        }
        Path directory = target.resolveSibling(".").normalize();
        if (Files.exists(directory) && !Files.isDirectory(directory)) {
            throw new UserError(directory + " is not a directory");
        }
        Directories.create(directory, "rwxr-xr-x");
        HookTemplate template = HookTemplate.of(name, event, language);
        Path script = create(
                target.resolveSibling(name + HookTemplate.fileSuffix(language)),
                served.isPresent() ? HeaderSyntax.withEnabled(template.script(), false) : template.script());
        Path cases = create(target.resolveSibling(name + CaseWriter.FILE_SUFFIX), template.cases());
        out().printf(
                        "Wrote %s and %s. Edit them, then run: %s%n",
                        script, cases, ShellWords.join(List.of("pbshook", "test", cases.toString())));
        if (served.isPresent()) {
            out().println("The daemon runs it once you remove enabled=false from its header.");
        }
        return 0;
    }

    /** Sets the mode whatever the umask is, since the daemon runs no file that others may write. */
    private static Path create(Path file, String text) throws IOException {
        Files.createFile(file, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-r--r--")));
        return Files.writeString(file, text);
    }
}
