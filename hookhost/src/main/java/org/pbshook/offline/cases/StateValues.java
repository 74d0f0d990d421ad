package org.pbshook.offline.cases;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import org.pbshook.format.Json;

/** Values of {@code pbshook.state}, which are kept as JSON. Cases write YAML, which needs fewer quotes. */
final class StateValues {
    private static final YAMLMapper YAML = new YAMLMapper();

    private StateValues() {}

    static String toJson(String written) {
        return parse(written).toString();
    }

    static boolean areEqual(String json, String written) {
        try {
            return Json.MAPPER.readTree(json).equals(StateValues::compare, parse(written));
        } catch (JsonProcessingException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Compares numbers by value, since Python and JavaScript do not write all numbers alike. */
    private static int compare(JsonNode one, JsonNode other) {
        boolean numbers = one.isNumber() && other.isNumber();
        return (numbers ? one.decimalValue().compareTo(other.decimalValue()) == 0 : one.equals(other)) ? 0 : 1;
    }

    private static JsonNode parse(String written) {
        try {
            JsonNode value = YAML.readTree(written);
            if (value.isMissingNode()) {
                throw invalid(written);
            }
            return value;
        } catch (JsonProcessingException _) {
            throw invalid(written);
        }
    }

    private static IllegalArgumentException invalid(String written) {
        return new IllegalArgumentException("invalid value %s: expected JSON or YAML, such as 3, [a, b] or {a: 1}"
                .formatted(ActualValue.quoted(written)));
    }
}
