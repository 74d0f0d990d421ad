package org.pbshook.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Stack;
import java.util.concurrent.Callable;
import org.pbshook.cli.fs.FsMain;
import picocli.CommandLine.Command;
import picocli.CommandLine.IParameterPreprocessor;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** Lists {@code fs} among the commands. {@link FsMain} reads its own arguments, as {@code pbsfs} does. */
@Command(
        name = "fs",
        description = "Reads and changes fairshare usage, as pbsfs does but safely.",
        preprocessor = FsCommand.TakeAll.class)
final class FsCommand implements Callable<Integer> {
    private final List<String> arguments = new ArrayList<>();

    @Spec
    private CommandSpec spec;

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
        return FsMain.run(
                arguments,
                System.getenv(),
                spec.commandLine().getOut(),
                spec.commandLine().getErr());
    }
}
