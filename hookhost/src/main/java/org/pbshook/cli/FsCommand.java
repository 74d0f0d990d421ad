package org.pbshook.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Stack;
import org.pbshook.cli.fs.FsMain;
import picocli.CommandLine.Command;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;

/** Lists {@code fs} among the commands. {@link FsMain} reads its own arguments, as {@code pbsfs} does. */
@Command(
        name = "fs",
        description = "Reads and changes fairshare usage, as pbsfs does but safely.",
        preprocessor = FsCommand.TakeAll.class)
final class FsCommand extends Subcommand {
    private final List<String> arguments = new ArrayList<>();

    static final class TakeAll implements IParameterPreprocessor {
        @Override
        public boolean preprocess(Stack<String> rest, CommandSpec command, ArgSpec argument, Map<String, Object> info) {
            ((FsCommand) command.userObject()).arguments.addAll(rest.reversed());
            rest.clear();
            return true;
        }
    }

    @Override
    public Integer call() {
        return FsMain.run(arguments, System.getenv(), out(), err());
    }
}
