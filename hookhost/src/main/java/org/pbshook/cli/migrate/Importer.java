package org.pbshook.cli.migrate;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.pbshook.files.AtomicFiles;
import org.pbshook.files.Directories;
import org.pbshook.files.PbsConf;
import org.pbshook.forwarder.Forwarder;
import org.pbshook.hookdir.HeaderSyntax;
import org.pbshook.hookdir.HookFiles;
import org.pbshook.model.EventType;
import org.pbshook.pbs.NativeHook;

/** Copies native hooks into a hook directory, disabled. It changes nothing on the server, and overwrites nothing. */
public record Importer(PbsConf conf, Path directory, CompatibilityCheck compatibility) {

    /**
     * @param ready whether its copy will run
     * @param remarks what was done, or why not
     */
    public record Result(String hook, boolean ready, List<String> remarks) {}

    public record Report(List<Result> results, List<String> warnings) {}

    /** @param all the server's hooks, in its order */
    public Report copy(List<NativeHook> all) throws IOException {
        Directories.create(directory, "rwxr-xr-x");
        List<NativeHook> hooks =
                all.stream().filter(hook -> !hook.name().equals(Forwarder.NAME)).toList();
        Map<String, Integer> orders = HookOrder.preservingSequence(hooks.stream()
                .filter(hook -> reasonToStayNative(hook).isEmpty())
                .toList());
        List<Result> results = new ArrayList<>();
        for (NativeHook hook : hooks) {
            Optional<String> reason = reasonToStayNative(hook);
            results.add(
                    reason.isPresent()
                            ? new Result(hook.name(), false, List.of(reason.get()))
                            : copy(hook, orders.getOrDefault(hook.name(), hook.number("order"))));
        }
        List<String> moving =
                results.stream().filter(Result::ready).map(Result::hook).toList();
        return new Report(results, HookOrder.warnings(all, moving));
    }

    private Optional<String> reasonToStayNative(NativeHook hook) {
        if (hook.events().isEmpty()) {
            return Optional.of("it has no event");
        }
        if (hook.serverEvents().isEmpty() && !Files.exists(directory.resolve(hook.name() + ".py"))) {
            return Optional.of("pbshook does not run " + String.join(", ", hook.events()) + " hooks");
        }
        if (!hook.attributes().getOrDefault("user", "pbsadmin").equals("pbsadmin")) {
            return Optional.of("the server never runs it, because it has user="
                    + hook.attributes().get("user"));
        }
        return Files.exists(Forwarder.storedFile(conf, hook.name(), "PY"))
                ? Optional.empty()
                : Optional.of("it has no script");
    }

    private Result copy(NativeHook hook, int order) throws IOException {
        List<String> remarks = new ArrayList<>();
        Path script = directory.resolve(hook.name() + ".py");
        if (HookFiles.byName(directory).containsKey(hook.name())) {
            remarks.add("the directory already has a hook of this name, which is left as it is");
        } else {
            Path config = Forwarder.storedFile(conf, hook.name(), "CF");
            if (Files.exists(config) && !Files.exists(directory.resolve(config.getFileName()))) {
                AtomicFiles.write(directory.resolve(config.getFileName()), Files.readAllBytes(config));
                remarks.add("its configuration is " + config.getFileName());
            }
            String freq = hook.events().contains(EventType.PERIODIC.toString()) ? " freq=" + hook.number("freq") : "";
            String settings = "event=%s order=%d alarm=%d%s enabled=false"
                    .formatted(String.join(",", hook.serverEvents()), order, hook.number("alarm"), freq);
            String source = Files.readString(Forwarder.storedFile(conf, hook.name(), "PY"), ISO_8859_1);
            AtomicFiles.write(script, HeaderSyntax.withHeader(source, settings).getBytes(ISO_8859_1));
            if (order != hook.number("order")) {
                remarks.add("its order is now %d, so that it keeps its place among the others".formatted(order));
            }
        }
        if (!hook.isEnabled()) {
            remarks.add("it is disabled on the server too");
        }
        CompatibilityCheck.Report found = compatibility.check(directory, hook);
        List<String> staying = new ArrayList<>(hook.events());
        staying.removeAll(hook.serverEvents());
        if (found.problems().isEmpty() && !staying.isEmpty()) {
            remarks.add("it stays native for " + String.join(", ", staying));
        }
        remarks.addAll(found.problems());
        remarks.addAll(found.remarks());
        return new Result(hook.name(), found.problems().isEmpty(), remarks);
    }
}
