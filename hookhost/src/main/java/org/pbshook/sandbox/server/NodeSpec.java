package org.pbshook.sandbox.server;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.pbshook.model.Size;
import org.pbshook.sandbox.protocol.Keys;
import org.pbshook.sandbox.protocol.PbsError;
import org.pbshook.sandbox.site.Site;

/** The old way to ask for nodes, {@code -l nodes=2:ppn=4+bigmem#excl}, which the server turns into a select. */
record NodeSpec(List<Part> parts, boolean exclusive, boolean shared) {
    private static final Pattern COUNT = Pattern.compile("0*[1-9][0-9]{0,5}");
    private static final Pattern PROPERTY = Pattern.compile("(?![0-9]+$)[A-Za-z0-9][\\w.-]*");

    /** @param cpusEach for each process; empty if left out */
    record Part(long nodes, long processes, Optional<Long> cpusEach, List<String> properties) {
        long cpus() {
            return processes * cpusEach.orElse(1L);
        }
    }

    static NodeSpec parse(String text) {
        List<String> shared = new ArrayList<>(List.of(text.split("#")));
        String first = shared.isEmpty() ? "" : shared.removeFirst();
        boolean exclusive = shared.removeIf("excl"::equalsIgnoreCase);
        boolean sharing = shared.removeIf("shared"::equalsIgnoreCase);
        String forAll =
                shared.reversed().stream().map(property -> ":" + property).collect(Collectors.joining());
        return new NodeSpec(
                Arrays.stream(first.split("\\+", -1))
                        .map(part -> part(part + forAll))
                        .toList(),
                exclusive,
                sharing);
    }

    private static Part part(String text) {
        List<String> items = new ArrayList<>(List.of(text.split(":", -1)));
        long nodes = COUNT.matcher(items.getFirst()).matches() ? count(items.removeFirst()) : 1;
        long processes = 1;
        Optional<Long> cpus = Optional.empty();
        List<String> properties = new ArrayList<>();
        for (String item : items) {
            switch (Keys.before(item, '=')) {
                case "ppn" -> processes = count(Keys.after(item, '='));
                case "cpp", "ncpus" -> cpus = Optional.of(count(Keys.after(item, '=')));
                default -> properties.addFirst(checked(PROPERTY, item));
            }
        }
        return new Part(nodes, processes, cpus, properties);
    }

    private static long count(String text) {
        return Long.parseLong(checked(COUNT, text));
    }

    private static String checked(Pattern form, String text) {
        if (!form.matcher(text).matches()) {
            throw PbsError.BAD_NODES.refusal();
        }
        return text;
    }

    long nodes() {
        return parts.stream().mapToLong(Part::nodes).sum();
    }

    long cpus() {
        return parts.stream().mapToLong(part -> part.nodes() * part.cpus()).sum();
    }

    /** How many cpus each process gets beyond what this says, given the job's own {@code ncpus}. */
    long cpuFactor(Job job) {
        long asked = job.requested("ncpus").map(Long::valueOf).orElse(cpus());
        boolean fixed = parts.stream().anyMatch(part -> part.cpusEach().isPresent());
        if (asked % cpus() != 0 || (fixed && asked != cpus())) {
            throw PbsError.BAD_VALUE.refusal();
        }
        return Math.max(1, asked / cpus());
    }

    /** A property is a host if a vnode has that name, and else a boolean resource. */
    String toSelect(Job job, Site site) {
        long factor = cpuFactor(job);
        String memory = job.requested("mem")
                .map(total -> ":mem=" + Size.parse(total).kilobytes().divide(BigInteger.valueOf(nodes())) + "KB")
                .orElse("");
        List<String> chunks = new ArrayList<>();
        for (Part part : parts) {
            StringBuilder chunk = new StringBuilder(part.nodes() + ":ncpus=" + part.cpus() * factor + memory);
            for (String property : part.properties()) {
                boolean isHost = site.vnodes().keySet().stream().anyMatch(property::equalsIgnoreCase);
                chunk.append(isHost ? ":host=" + property : ":" + property + "=True");
            }
            chunks.add(chunk + (part.processes() == 1 ? "" : ":mpiprocs=" + part.processes()));
        }
        return String.join("+", chunks);
    }
}
