package org.pbshook.hookdir;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.dataformat.yaml.YAMLParser;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.pbshook.config.Setting;

/** Reads JSON or YAML into a tree that remembers its lines, and writes the checked values as JSON. */
public final class SettingsParser {
    private SettingsParser() {}

    /** @throws Setting.Invalid for a repeated key or an alias */
    public static Setting read(JsonParser parser) throws IOException {
        return parser.nextToken() == null ? Setting.NONE : value(parser, "", line(parser));
    }

    /** @param checked from {@link Setting#checked} */
    public static String json(@Nullable Object checked) {
        StringWriter json = new StringWriter();
        try (JsonGenerator generator = ConfigLoader.JSON.createGenerator(json)) {
            write(checked, generator);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return json.toString();
    }

    private static void write(@Nullable Object value, JsonGenerator generator) throws IOException {
        switch (value) {
            case Map<?, ?> table -> {
                generator.writeStartObject();
                for (Map.Entry<?, ?> entry : table.entrySet()) {
                    generator.writeFieldName(entry.getKey().toString());
                    write(entry.getValue(), generator);
                }
                generator.writeEndObject();
            }
            case List<?> items -> {
                generator.writeStartArray();
                for (Object item : items) {
                    write(item, generator);
                }
                generator.writeEndArray();
            }
            case null, default -> generator.writeObject(value);
        }
    }

    private static Setting value(JsonParser parser, String key, int line) throws IOException {
        Setting scalar = new Setting(
                key, line, new Setting.Value.Scalar(parser.hasToken(JsonToken.VALUE_NULL) ? "" : parser.getText()));
        if (parser instanceof YAMLParser yaml && yaml.isCurrentAlias()) {
            throw scalar.invalid("aliases are not supported; put the value itself, in quotes if it starts with *");
        }
        if (parser.hasToken(JsonToken.START_ARRAY)) {
            List<Setting> items = new ArrayList<>();
            while (parser.nextToken() != JsonToken.END_ARRAY) {
                items.add(value(parser, key + "[" + items.size() + "]", line(parser)));
            }
            return new Setting(key, line, new Setting.Value.Items(items));
        }
        if (parser.hasToken(JsonToken.START_OBJECT)) {
            Map<String, Setting> entries = new LinkedHashMap<>();
            while (parser.nextToken() != JsonToken.END_OBJECT) {
                String name = parser.currentName();
                int at = line(parser);
                parser.nextToken();
                Setting entry = value(parser, key.isEmpty() ? name : key + "." + name, at);
                if (entries.put(name, entry) != null) {
                    throw entry.invalid("the key is given twice");
                }
            }
            return new Setting(key, line, new Setting.Value.Table(entries));
        }
        return scalar;
    }

    private static int line(JsonParser parser) {
        return parser.currentTokenLocation().getLineNr();
    }
}
