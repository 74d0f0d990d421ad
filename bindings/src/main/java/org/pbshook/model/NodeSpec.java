package org.pbshook.model;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The old way to ask for nodes, {@code -l nodes=2:ppn=4+bigmem#excl}, which the server turns into a select. */
public record NodeSpec(List<Part> parts, boolean exclusive, boolean shared) {
    private static final Pattern COUNT = Pattern.compile("0*[1-9][0-9]{0,5}");
    private static final Pattern PROPERTY = Pattern.compile("(?![0-9]+$)[A-Za-z0-9][\\w.-]*");

    /** @param cpusPerProcess the CPUs of each process; empty if left out */
    public record Part(long nodes, long processes, Optional<Long> cpusPerProcess, List<String> properties) {
        public long cpus() {
            return processes * cpusPerProcess.orElse(1L);
        }
    }

    public static NodeSpec parse(String text) {
        List<String> suffixes = new ArrayList<>(List.of(text.split("#")));
        String first = suffixes.isEmpty() ? "" : suffixes.removeFirst();
        boolean exclusive = suffixes.removeIf("excl"::equalsIgnoreCase);
        boolean shared = suffixes.removeIf("shared"::equalsIgnoreCase);
        String commonProperties =
                suffixes.reversed().stream().map(property -> ":" + property).collect(Collectors.joining());
        List<Part> parts = Arrays.stream(first.split("\\+", -1))
                .map(part -> parsePart(part + commonProperties))
                .toList();
        return new NodeSpec(parts, exclusive, shared);
    }

    private static Part parsePart(String text) {
        List<String> items = new ArrayList<>(List.of(text.split(":", -1)));
        long nodes = COUNT.matcher(items.getFirst()).matches() ? parseCount(items.removeFirst()) : 1;
        long processes = 1;
        Optional<Long> cpus = Optional.empty();
        List<String> properties = new ArrayList<>();
        for (String item : items) {
            String value = item.substring(item.indexOf('=') + 1);
            switch (item.split("=", 2)[0]) {
                case "ppn" -> processes = parseCount(value);
                case "cpp", "ncpus" -> cpus = Optional.of(parseCount(value));
                default -> properties.addFirst(requireMatch(PROPERTY, item));
            }
        }
        return new Part(nodes, processes, cpus, properties);
    }

    private static long parseCount(String text) {
        return Long.parseLong(requireMatch(COUNT, text));
    }

    private static String requireMatch(Pattern form, String text) {
        if (!form.matcher(text).matches()) {
            throw new IllegalArgumentException(
                    "invalid \"%s\" in nodes: expected a request such as 2:ppn=4".formatted(text));
        }
        return text;
    }

    public long nodes() {
        return parts.stream().mapToLong(Part::nodes).sum();
    }

    public long cpus() {
        return parts.stream().mapToLong(part -> part.nodes() * part.cpus()).sum();
    }

    /** Each node's part of the job's memory, as the server writes it. */
    public String memoryPerNode(Size total) {
        return total.kilobytes().divide(BigInteger.valueOf(nodes())) + "KB";
    }
}
