package org.pbshook.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.time.DateTimeException;
import java.util.List;
import java.util.Objects;
import org.pbshook.model.ClusterException;
import org.pbshook.model.ErrorText;
import org.pbshook.zone.LocalZone;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The {@code pbshook} command. */
@Command(
        name = "pbshook",
        description = "Runs Python and JavaScript hooks beside a PBS server.",
        mixinStandardHelpOptions = true,
        scope = ScopeType.INHERIT,
        versionProvider = Main.Version.class)
public final class Main {
    private static final int USER_ERROR = 2;
    private static final List<Class<?>> COMMANDS = List.of(
            DemoCommand.class,
            NewCommand.class,
            TryCommand.class,
            TestCommand.class,
            SnapshotCommand.class,
            ReplayCommand.class,
            ReportCommand.class,
            WhatifCommand.class,
            ShareCommand.class,
            WhyCommand.class,
            PrimeCommand.class,
            TagsCommand.class,
            ServeCommand.class,
            RestartCommand.class,
            InstallCommand.class,
            UninstallCommand.class,
            EnableCommand.class,
            DisableCommand.class,
            StatusCommand.class,
            LogCommand.class,
            StateCommand.class,
            AllocationCommand.class,
            DoctorCommand.class,
            FsCommand.class,
            ImportCommand.class,
            CompareCommand.class,
            SwapCommand.class,
            RevisionsCommand.class,
            RollbackCommand.class);

    private Main() {}

    static final class Version implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {"pbshook " + Main.class.getPackage().getImplementationVersion()};
        }
    }

    public static void main(String[] arguments) {
        LocalZone.ofProcess().makeCurrent();
        System.exit(run(new PrintWriter(System.out, true, UTF_8), new PrintWriter(System.err, true, UTF_8), arguments));
    }

    /** Has only the command that the arguments name, or else all. Reading every command's options takes 0.2 s. */
    public static CommandLine parserFor(String... arguments) {
        List<Class<?>> named = COMMANDS.stream()
                .filter(command -> arguments.length > 0
                        && command.getAnnotation(Command.class).name().equals(arguments[0]))
                .toList();
        CommandLine parser = new CommandLine(new Main());
        // Only a command that is given as a CommandLine has its model transformer applied.
        (named.isEmpty() ? COMMANDS : named).forEach(command -> parser.addSubcommand(new CommandLine(command)));
        return parser;
    }

    /** @return the exit status */
    public static int run(PrintWriter out, PrintWriter err, String... arguments) {
        int status = parserFor(arguments)
                .setOut(out)
                .setErr(err)
                .setExpandAtFiles(false)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setExecutionExceptionHandler((error, _, _) -> {
                    err.println("pbshook: " + explain(error));
                    return USER_ERROR;
                })
                .execute(arguments);
        out.flush();
        err.flush();
        return status;
    }

    /**
     * The message for an error that the user can act on. Any other error is a bug, and is rethrown for its stack trace.
     */
    private static String explain(Exception error) throws Exception {
        return switch (error) {
            case UncheckedIOException e -> explain(Objects.requireNonNull(e.getCause()));
            case NoSuchFileException e -> e.getFile() + " does not exist";
            case AccessDeniedException e -> e.getFile() + ": permission denied";
            case UserError _, ClusterException _, IOException _, DateTimeException _ -> ErrorText.of(error);
            default -> throw error;
        };
    }
}
