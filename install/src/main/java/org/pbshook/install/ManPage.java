package org.pbshook.install;

import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import picocli.CommandLine;
import picocli.CommandLine.Help;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** One command's page, in roff. */
final class ManPage {
    private final CommandSpec command;
    private final StringBuilder page = new StringBuilder();

    ManPage(CommandSpec command) {
        this.command = command;
        String version = String.join(" ", command.root().version());
        request("TH %s 1 %s \"%s\""
                .formatted(name(command).toUpperCase(Locale.ROOT), LocalDate.now(ZoneOffset.UTC), version));
        // Options and paths are neither hyphenated nor stretched.
        request("nh").request("ad l");
        request("SH NAME").text(name(command) + " - " + description(command).split("\\.( |$)")[0]);
    }

    static String name(CommandSpec command) {
        return command.qualifiedName("-");
    }

    String generate() {
        Help help = new Help(command, Help.defaultColorScheme(Help.Ansi.OFF));
        request("SH SYNOPSIS").verbatim(help.synopsis(0));
        request("SH DESCRIPTION").text(description(command));
        if (!command.subcommands().isEmpty()) {
            request("SH COMMANDS");
            for (CommandLine each : command.subcommands().values()) {
                item(name(each.getCommandSpec()) + "(1)", description(each.getCommandSpec()));
            }
        }
        request("SH OPTIONS");
        command.args().stream()
                .filter(argument -> !argument.hidden())
                .sorted(Comparator.comparing(argument ->
                        argument instanceof OptionSpec option && (option.usageHelp() || option.versionHelp())))
                .forEach(this::describe);
        if (!help.footer().isBlank()) {
            request("SH EXAMPLES").verbatim(help.footer().replaceFirst("(?m)^Examples?:", ""));
        }
        return finish();
    }

    String fromHelpText(String help) {
        return request("SH DESCRIPTION").verbatim(help).finish();
    }

    private String finish() {
        request("SH SEE ALSO");
        if (command.parent() != null) {
            text(name(command.parent()) + "(1)").request("PP");
        }
        return text("The manual is in the installation's docs directory, such as /opt/pbshook/current/docs.")
                .page
                .toString();
    }

    private void describe(ArgSpec argument) {
        String names = argument instanceof OptionSpec option ? String.join(", ", option.names()) + " " : "";
        String value = argument.arity().max() > 0 ? argument.paramLabel() : "";
        item(names + value, String.join(" ", List.of(argument.description())));
    }

    private static String description(CommandSpec command) {
        return String.join(" ", command.usageMessage().description()).formatted();
    }

    private void item(String term, String meaning) {
        request("TP").request("B").text(term).text(meaning);
    }

    private ManPage verbatim(String lines) {
        return request("nf").text(lines.stripTrailing().stripIndent()).request("fi");
    }

    private ManPage request(String line) {
        page.append('.').append(line).append('\n');
        return this;
    }

    /** Adds text, escaped so that what a reader copies from the page is what a shell needs. */
    private ManPage text(String lines) {
        for (String line : lines.strip().lines().toList()) {
            page.append("\\&")
                    .append(line.replace("\\", "\\e").replace("-", "\\-").replace("'", "\\(aq"))
                    .append('\n');
        }
        return this;
    }
}
