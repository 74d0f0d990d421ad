package org.pbshook.cli.enable;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.pbshook.control.StateDirectory;
import org.pbshook.files.AtomicFiles;
import org.pbshook.format.Json;
import org.pbshook.functions.policy.Policy;
import org.pbshook.pbs.settings.AppliedStep;

/** {@code enabled.json}: what {@code enable} has added for each policy, and {@code disable} may therefore remove. */
final class EnabledRecord {
    private static final int VERSION = 1;

    /**
     * @param copies the samples that were copied into the directory, each with the text that it was given
     * @param changes in the order in which they were made
     * @param started whether the hook may have written something that is yet to be cleaned up
     */
    record Entry(
            String policy, String directory, Map<String, String> copies, List<AppliedStep> changes, boolean started) {
        Entry withChanges(List<AppliedStep> others) {
            return new Entry(policy, directory, copies, others, started);
        }
    }

    private record Stored(int version, List<Entry> policies) {}

    private final Path file;
    private final List<Entry> entries = new ArrayList<>();

    EnabledRecord(StateDirectory state) throws IOException {
        file = state.root().resolve("enabled.json");
        if (Files.exists(file)) {
            try {
                JsonNode stored = Json.MAPPER.readTree(file.toFile());
                if (stored.path("version").asInt() > VERSION) {
                    throw new IOException(file + " was written by a newer pbshook; use that release");
                }
                if (!stored.path("policies").isArray()) {
                    throw damaged("it lists no policies");
                }
                entries.addAll(Json.MAPPER.treeToValue(stored, Stored.class).policies());
            } catch (JsonProcessingException e) {
                throw damaged(e.getOriginalMessage());
            }
        }
    }

    private IOException damaged(String cause) {
        return new IOException(
                "%s is damaged (%s); restore it, or move it away, after which disable leaves PBS's settings as they are"
                        .formatted(file, cause));
    }

    /** The policy's entry, which is empty if nothing was added. */
    Entry of(Policy policy, Path directory) {
        return entries.stream()
                .filter(entry -> entry.policy().equals(policy.name())
                        && PolicyDirectory.isSame(Path.of(entry.directory()), directory))
                .findFirst()
                .orElse(new Entry(policy.name(), directory.toString(), Map.of(), List.of(), false));
    }

    void save(Entry entry) throws IOException {
        entries.removeIf(
                old -> old.policy().equals(entry.policy()) && old.directory().equals(entry.directory()));
        if (entry.started() || !entry.copies().isEmpty() || !entry.changes().isEmpty()) {
            entries.add(entry);
        }
        AtomicFiles.write(
                file, Json.MAPPER.writerWithDefaultPrettyPrinter().writeValueAsBytes(new Stored(VERSION, entries)));
    }
}
