package org.pbshook.hookdir;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParseException;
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
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.pbshook.config.Setting;
import org.pbshook.format.Json;

/**
 * One JSON or YAML document. It is read once, and gives both the {@link #settings} that a check reads and the {@link
 * #json} that a hook without a check gets. A document with an alias has neither, because Jackson gives only the alias's
 * name, and not what it stands for.
 */
final class ConfigDocument {
    private final JsonParser parser;
    private final Node root;
    private final List<Setting.Invalid> faults = new ArrayList<>();
    private boolean hasAlias;
    private @Nullable JsonParseException malformedNumber;

    /** @param value maps, lists, numbers, booleans and text, by the types of the file's format */
    private record Node(Setting setting, @Nullable Object value) {}

    /** Leaves the parser at the end of the first document. */
    ConfigDocument(JsonParser parser) throws IOException {
        this.parser = parser;
        root = parser.nextToken() == null ? new Node(Setting.NONE, null) : read("", line());
    }

    boolean isEmpty() {
        return root.setting() == Setting.NONE;
    }

    /** @throws Setting.Invalid for a repeated key or an alias */
    Setting settings() {
        if (!faults.isEmpty()) {
            throw faults.getFirst();
        }
        return root.setting();
    }

    /** Empty if the document has an alias. A repeated key has its last value, as in Python and JavaScript. */
    Optional<String> json() throws JsonParseException {
        if (malformedNumber != null) {
            throw malformedNumber;
        }
        return hasAlias ? Optional.empty() : Optional.of(toJson(root.value()));
    }

    /** @param value maps, lists, numbers, booleans and text */
    static String toJson(@Nullable Object value) {
        StringWriter json = new StringWriter();
        try (JsonGenerator generator = ConfigLoader.JSON.createGenerator(json)) {
            Json.MAPPER.writeValue(generator, value);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return json.toString();
    }

    private Node read(String key, int line) throws IOException {
        return switch (parser.currentToken()) {
            case START_ARRAY -> readList(key, line);
            case START_OBJECT -> readTable(key, line);
            default -> readScalar(key, line);
        };
    }

    private Node readList(String key, int line) throws IOException {
        List<Setting> settings = new ArrayList<>();
        List<@Nullable Object> values = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
            Node item = read(key + "[" + settings.size() + "]", line());
            settings.add(item.setting());
            values.add(item.value());
        }
        return new Node(new Setting(key, line, new Setting.Value.Items(settings)), values);
    }

    private Node readTable(String key, int line) throws IOException {
        Map<String, Setting> settings = new LinkedHashMap<>();
        Map<String, @Nullable Object> values = new LinkedHashMap<>();
        while (parser.nextToken() != JsonToken.END_OBJECT) {
            String name = parser.currentName();
            int nameLine = line();
            parser.nextToken();
            Node entry = read(key.isEmpty() ? name : key + "." + name, nameLine);
            values.put(name, entry.value());
            if (settings.put(name, entry.setting()) != null) {
                faults.add(entry.setting().invalid("the key is given twice"));
            }
        }
        return new Node(new Setting(key, line, new Setting.Value.Table(settings)), values);
    }

    private Node readScalar(String key, int line) throws IOException {
        String text = parser.hasToken(JsonToken.VALUE_NULL) ? "" : parser.getText();
        Setting setting = new Setting(key, line, new Setting.Value.Scalar(text));
        if (parser instanceof YAMLParser yaml && yaml.isCurrentAlias()) {
            hasAlias = true;
            faults.add(
                    setting.invalid("aliases are not supported; put the value itself, in quotes if it starts with *"));
        }
        try {
            return new Node(setting, scalarValue(text));
        } catch (JsonParseException e) {
            // A check reads the text, and may well accept it, as with the duration 1:30:00.5.
            malformedNumber = malformedNumber == null ? e : malformedNumber;
            return new Node(setting, text);
        }
    }

    private @Nullable Object scalarValue(String text) throws IOException {
        // Jackson does not know YAML's spellings of the numbers that are not finite.
        if (parser instanceof YAMLParser && isUnquoted(text)) {
            if (text.matches("\\.(?:nan|NaN|NAN)")) {
                return Double.NaN;
            }
            if (text.matches("[-+]?\\.(?:inf|Inf|INF)")) {
                return text.startsWith("-") ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
            }
        }
        return switch (parser.currentToken()) {
            case VALUE_NULL -> null;
            case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
            case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> parser.getNumberValue();
            case VALUE_EMBEDDED_OBJECT -> parser.getEmbeddedObject();
            default -> text;
        };
    }

    private boolean isUnquoted(String text) {
        long length = parser.currentLocation().getCharOffset()
                - parser.currentTokenLocation().getCharOffset();
        return length == text.length();
    }

    private int line() {
        return parser.currentTokenLocation().getLineNr();
    }
}
