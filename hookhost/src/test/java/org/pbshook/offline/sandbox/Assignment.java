package org.pbshook.offline.sandbox;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.pbshook.offline.hooks.OfflineHooks;
import org.pbshook.offline.sandbox.site.QmgrOutput;

/**
 * Python code that a queuejob hook ran on alice's job, and what the server made of it.
 *
 * @param message what qsub printed; empty if the job was accepted
 * @param job the values that differ from those of a job whose hook did nothing; empty text for one that is gone
 */
public record Assignment(String code, String message, Map<String, String> job) {
    public static final Path RECORDING = Recording.DIRECTORY.resolve("assignments.jsonl");
    public static final List<String> QSUB = List.of("-N", "probe", "-o", "/dev/null", "-e", "/dev/null", "-v", "OLD=1");

    /** These tell jobs, users' environments or moments apart. */
    private static final Pattern NOT_COMPARED =
            Pattern.compile("[cmqe]time|queue_rank|sample_starttime|accrue_type|Variable_List\\.PBS_O_(?!QUEUE).*");

    /** A hook that runs the code in a file. A mistake in the code is a rejection that names the exception. */
    public static String hook(Path codeFile) {
        return """
                # hook: event=queuejob
                import pbs
                e = pbs.event()
                try:
                    with open("%s", encoding="utf-8") as file:
                        exec(file.read(), {"pbs": pbs, "j": e.job})
                except Exception as raised:
                    e.reject(type(raised).__name__)
                """.formatted(codeFile);
    }

    public static Assignment of(String code, String message, Map<String, String> job, Map<String, String> plain) {
        Map<String, String> changed = new TreeMap<>();
        if (message.isEmpty()) {
            plain.keySet().forEach(key -> changed.put(key, ""));
            changed.putAll(job);
            changed.entrySet()
                    .removeIf(each -> each.getValue().equals(plain.getOrDefault(each.getKey(), ""))
                            || NOT_COMPARED.matcher(each.getKey()).matches());
        }
        return new Assignment(code, message, changed);
    }

    /** Runs each piece of code in the sandbox, on the recorded site. */
    public static List<Assignment> inSandbox(List<String> codes, Path scratch) throws IOException {
        Path codeFile = scratch.resolve("code");
        Path directory = Files.createDirectory(scratch.resolve("sandbox-hooks"));
        Files.writeString(directory.resolve("assign.py"), hook(codeFile));
        try (OfflineHooks hooks = OfflineHooks.open(directory)) {
            Map<String, String> plain = submit("", codeFile, hooks).status();
            List<Assignment> results = new ArrayList<>();
            for (String code : codes) {
                CommandResult result = submit(code, codeFile, hooks);
                results.add(of(code, result.message(), result.status(), plain));
            }
            return results;
        }
    }

    /** One line for each result of the sandbox that is not the server's. */
    public static List<String> differences(List<Assignment> server, List<Assignment> sandbox) {
        return IntStream.range(0, server.size())
                .filter(i -> !server.get(i).equals(sandbox.get(i)))
                .mapToObj(i -> "%s%n  server:  %s %s%n  sandbox: %s %s"
                        .formatted(
                                server.get(i).code(),
                                server.get(i).message(),
                                server.get(i).job(),
                                sandbox.get(i).message(),
                                sandbox.get(i).job()))
                .toList();
    }

    private static CommandResult submit(String code, Path codeFile, OfflineHooks hooks) throws IOException {
        Files.writeString(codeFile, code);
        Sandbox sandbox = new Sandbox(
                new QmgrOutput().add(Recording.DIRECTORY.resolve("site.qmgr")).toSite(), hooks);
        return sandbox.run(sandbox.user("alice").withGroups(List.of("alice")), CommandFile.qsub(QSUB));
    }
}
