package org.pbshook.install;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.pbshook.cli.Main;
import org.pbshook.cli.fs.FsMain;
import org.pbshook.model.JarResources;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** The man pages and the shell completion, from the definitions of the commands. */
final class Manual {
    private static final Pattern OPTION = Pattern.compile("(?<=[ \\[])--?[a-zA-Z][a-z-]*");

    private final CommandLine pbshook = Main.parserFor();
    // The fs command parses its own arguments, as pbsfs does, so its options are taken from its help text.
    private final CommandSpec fs =
            Objects.requireNonNull(pbshook.getSubcommands().get("fs")).getCommandSpec();
    private final String fsHelp = JarResources.text(FsMain.class, "help.txt");

    void writePages(Path directory) throws IOException {
        writePages(pbshook.getCommandSpec(), directory);
    }

    void writeCompletion(Path directory) throws IOException {
        OPTION.matcher(fsHelp)
                .results()
                .map(MatchResult::group)
                .distinct()
                .forEach(name -> fs.addOption(OptionSpec.builder(name).build()));
        Files.writeString(directory.resolve("pbshook"), AutoComplete.bash("pbshook", pbshook));
    }

    private void writePages(CommandSpec command, Path directory) throws IOException {
        ManPage page = new ManPage(command);
        Files.writeString(
                directory.resolve(ManPage.name(command) + ".1"),
                command == fs ? page.fromHelpText(fsHelp) : page.generate());
        for (CommandLine subcommand : command.subcommands().values()) {
            writePages(subcommand.getCommandSpec(), directory);
        }
    }
}
