package org.pbshook.model;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * A job's {@code exec_vnode}, such as {@code (n1:ncpus=2)+(n2[0]:ncpus=1+n2[1]:mem=1gb)}.
 *
 * @param chunks each with one part, or with several if it is spread over the vnodes of a host
 */
public record ExecVnode(List<List<Part>> chunks) {
    /** What a job has of one vnode. */
    public record Part(String vnode, Map<String, String> resources) {
        private static Part parse(String text) {
            String[] fields = text.split(":", -1);
            Map<String, String> resources = new LinkedHashMap<>();
            for (int i = 1; i < fields.length; i++) {
                String[] sides = fields[i].split("=", 2);
                resources.put(sides[0], sides.length == 2 ? sides[1] : "");
            }
            return new Part(fields[0], resources);
        }

        @Override
        public String toString() {
            return resources.entrySet().stream()
                    .map(resource -> ":" + resource.getKey() + "=" + resource.getValue())
                    .collect(Collectors.joining("", vnode, ""));
        }
    }

    /** Also takes parts without parentheses, as {@code qrun -H} does. Each of those is a chunk. */
    public static ExecVnode parse(String text) {
        List<List<Part>> chunks = new ArrayList<>();
        boolean inChunk = false;
        for (String part : text.isEmpty() ? new String[0] : text.split("\\+")) {
            if (!inChunk) {
                chunks.add(new ArrayList<>());
            }
            chunks.getLast().add(Part.parse(part.replace("(", "").replace(")", "")));
            inChunk = (inChunk || part.startsWith("(")) && !part.endsWith(")");
        }
        return new ExecVnode(chunks);
    }

    public List<Part> parts() {
        return chunks.stream().flatMap(List::stream).toList();
    }

    @Override
    public String toString() {
        return chunks.stream()
                .map(chunk -> chunk.stream().map(Part::toString).collect(Collectors.joining("+", "(", ")")))
                .collect(Collectors.joining("+"));
    }
}
