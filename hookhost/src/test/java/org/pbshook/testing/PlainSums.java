package org.pbshook.testing;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Sums an accounting log without any of the product's code. */
public final class PlainSums {
    public static final Path RECORDING = Path.of("src/test/resources/recorded/reruns.log");

    private PlainSums() {}

    public static Map<String, Double> cpuSeconds(List<String> log, String key) {
        Map<String, Double> sums = new TreeMap<>();
        for (String line : log) {
            String[] parts = line.split(";", 4);
            Map<String, String> fields = new HashMap<>();
            for (String field : parts[3].split(" ")) {
                fields.put(field.replaceFirst("=.*", ""), field.replaceFirst(".*?=", ""));
            }
            if (parts[1].matches("[ER]") && !parts[2].contains("[]") && fields.containsKey("exec_host")) {
                double seconds = Long.parseLong(fields.get("end")) - Long.parseLong(fields.get("start"));
                sums.merge(fields.get(key), seconds * Long.parseLong(fields.get("Resource_List.ncpus")), Double::sum);
            }
        }
        return sums;
    }
}
