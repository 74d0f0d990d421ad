package org.pbshook.cli;

import com.fasterxml.jackson.databind.util.RawValue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.pbshook.format.Json;
import org.pbshook.format.JsonLines;
import org.pbshook.format.TextTable;
import org.pbshook.functions.state.StateFile;
import org.pbshook.model.SafeText;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code pbshook state}: what hooks keep in {@code pbshook.state}. */
@Command(
        name = "state",
        description = "Lists or clears what hooks keep in pbshook.state.",
        sortOptions = false,
        footer =
                "%nExamples:%n  pbshook state%n  pbshook state limit_rate --json%n  pbshook state limit_rate alice --clear")
final class StateCommand extends Subcommand {
    @Parameters(index = "0", arity = "0..1", paramLabel = "HOOK", description = "Default: how much each hook keeps.")
    private Optional<String> hook = Optional.empty();

    @Parameters(index = "1", arity = "0..1", paramLabel = "KEY", description = "Default: all of the hook's.")
    private Optional<String> key = Optional.empty();

    @Option(names = "--clear", description = "Deletes the key, or all of the hook's. It is safe while hooks run.")
    private boolean clear;

    @Option(names = "--json", description = "Prints one line of JSON for each hook or key.")
    private boolean json;

    @Override
    public Integer call() throws IOException {
        if (clear && hook.isEmpty()) {
            throw new UserError("--clear needs the name of a hook");
        }
        Path path = DaemonFiles.find(StateFile.NAME);
        try (StateFile state = new StateFile(path)) {
            List<StateFile.Summary> hooks = Files.exists(path) ? state.summaries() : List.of();
            if (hook.isEmpty()) {
                summarize(hooks);
                return 0;
            }
            boolean any = hooks.stream().anyMatch(each -> each.hook().equals(hook.get()));
            Map<String, String> entries = any ? state.entries(hook.get()) : Map.of();
            if (any && key.isPresent()) {
                entries.keySet().retainAll(List.of(key.get()));
            }
            if (entries.isEmpty()) {
                String missing = key.map(name -> "no key " + name).orElse("nothing");
                err().println(SafeText.oneLine("Hook %s keeps %s.".formatted(hook.get(), missing)));
                return 1;
            }
            if (clear) {
                clear(state);
            } else {
                list(entries);
            }
        }
        return 0;
    }

    private void summarize(List<StateFile.Summary> hooks) {
        List<List<String>> rows = new ArrayList<>(List.of(List.of("HOOK", "KEYS", "SIZE")));
        for (StateFile.Summary each : hooks) {
            rows.add(List.of(SafeText.oneLine(each.hook()), Long.toString(each.keys()), Long.toString(each.size())));
        }
        if (json) {
            hooks.forEach(each -> out().println(JsonLines.of(each)));
        } else {
            out().print(hooks.isEmpty() ? "No hook keeps anything.\n" : TextTable.of(rows));
        }
    }

    private void list(Map<String, String> entries) {
        List<List<String>> rows = new ArrayList<>(List.of(List.of("KEY", "VALUE")));
        entries.forEach((name, value) -> {
            if (json) {
                out().println(JsonLines.of(
                        Json.MAPPER.createObjectNode().put("key", name).putRawValue("value", new RawValue(value))));
            } else {
                rows.add(List.of(SafeText.oneLine(name), SafeText.oneLine(value)));
            }
        });
        out().print(json ? "" : TextTable.of(rows));
    }

    private void clear(StateFile state) throws IOException {
        int keys = 1;
        if (key.isPresent()) {
            state.put(hook.orElseThrow(), key.get(), Optional.empty());
        } else {
            keys = state.clear(hook.orElseThrow());
        }
        String text = "Cleared %d %s.".formatted(keys, keys == 1 ? "key" : "keys");
        out().println(json ? JsonLines.of(Map.of("cleared", keys)) : text);
    }
}
