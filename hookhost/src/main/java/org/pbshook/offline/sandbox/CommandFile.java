package org.pbshook.offline.sandbox;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.pbshook.format.ShellWords;
import org.pbshook.offline.sandbox.protocol.TextFiles;

/** Commands for the sandbox as people write them down. A mistake is an {@link IllegalArgumentException} that says where. */
public final class CommandFile {
    private CommandFile() {}

    /** One command a line, quoted as for a shell. A line that starts with no command's name is qsub's arguments. */
    public static List<List<String>> read(Path file) {
        List<List<String>> commands = new ArrayList<>();
        List<String> lines = TextFiles.read(file).lines().toList();
        for (int i = 0; i < lines.size(); i++) {
            String line = lines.get(i);
            List<String> words = withLocation(file + ":" + (i + 1), () -> ShellWords.ofShell(line));
            if (!words.isEmpty()) {
                commands.add(Sandbox.commands().contains(words.getFirst()) ? words : qsub(words));
            }
        }
        return commands;
    }

    /** @param source names the line in errors */
    public static List<String> command(String source, String line) {
        return withLocation(source, () -> {
            List<String> words = ShellWords.ofShell(line);
            CommandRun.check(words);
            return words;
        });
    }

    public static List<String> qsub(List<String> arguments) {
        return Stream.concat(Stream.of("qsub"), arguments.stream()).toList();
    }

    private static List<String> withLocation(String source, Supplier<List<String>> reader) {
        try {
            return reader.get();
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(source + ": " + e.getMessage(), e);
        }
    }
}
