package org.pbshook.cli;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import org.pbshook.cli.migrate.CompatibilityCheck;
import org.pbshook.control.StateDirectory;
import org.pbshook.daemon.swap.Swap;
import org.pbshook.daemon.swap.SwapRecords;
import org.pbshook.files.PbsConf;
import org.pbshook.interpreter.InProcessRunner;
import org.pbshook.model.SafeText;
import org.pbshook.pbs.LibPbs;
import org.pbshook.pbs.LiveFacts;
import org.pbshook.process.Polling;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "swap",
        description = "Switches imported hooks from native to hosted, or back.",
        footer = {"%nExamples:", "  pbshook swap hosted", "  pbshook swap native check_walltime"})
final class SwapCommand extends Subcommand {
    /** The daemon goes on with the trial afterwards. */
    private static final Duration WATCH_TIME = Duration.ofSeconds(3);

    private static final Duration UNDO_TIMEOUT = Duration.ofSeconds(10);

    enum Side {
        HOSTED,
        NATIVE
    }

    @Parameters(index = "0", paramLabel = "hosted|native", description = "Where the hooks are to run.")
    private Side side;

    @Parameters(index = "1..*", paramLabel = "HOOK", description = "Default: all that are enabled on the other side.")
    private List<String> names = new ArrayList<>();

    @Option(names = "--no-trial", description = "Leaves a hook hosted even if it fails on its first events.")
    private boolean noTrial;

    @Mixin
    private HooksOption hooks;

    @Override
    public Integer call() throws IOException {
        PbsConf conf = PbsConf.load(System.getenv());
        Swap swap = new Swap(
                new LibPbs(conf), StateDirectory.of(conf), hooks.require().toRealPath());
        Swap.Result result = side == Side.HOSTED ? toHosted(swap, conf) : swap.toNative(names);
        String now = "Now %s: %s".formatted(side.name().toLowerCase(Locale.ROOT), String.join(", ", result.switched()));
        out().println(result.switched().isEmpty() ? "No hook was switched." : now);
        result.notes().forEach(line -> out().println(SafeText.oneLine(line)));
        result.warnings().forEach(line -> out().println(SafeText.oneLine(line)));
        return result.warnings().isEmpty() ? 0 : 1;
    }

    private Swap.Result toHosted(Swap swap, PbsConf conf) throws IOException {
        Swap.Result result;
        Path directory = swap.directory();
        try (InProcessRunner runner = new InProcessRunner()) {
            CompatibilityCheck compatibility = new CompatibilityCheck(runner, new LiveFacts(conf).get());
            result = swap.toHosted(
                    names, hook -> compatibility.check(directory, hook).problems(), !noTrial);
        }
        SwapRecords records = new SwapRecords(swap.state());
        Map<String, String> failures = new TreeMap<>();
        Polling.until(noTrial ? Duration.ZERO : WATCH_TIME, () -> {
            records.read().forEach((hook, entry) -> {
                if (entry.failure() != null && result.switched().contains(hook)) {
                    failures.put(hook, entry.failure());
                }
            });
            return failures.size() == result.switched().size();
        });
        Polling.until(
                UNDO_TIMEOUT,
                () -> Collections.disjoint(swap.state().swapping().read().keySet(), failures.keySet()));
        List<String> warnings = new ArrayList<>(result.warnings());
        failures.forEach((hook, failure) -> warnings.add(hook + " is native again, because " + failure));
        List<String> hosted = result.switched().stream()
                .filter(hook -> !failures.containsKey(hook))
                .toList();
        return new Swap.Result(hosted, hosted.isEmpty() ? List.of() : result.notes(), warnings);
    }
}
