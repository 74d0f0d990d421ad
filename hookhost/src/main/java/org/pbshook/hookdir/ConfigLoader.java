package org.pbshook.hookdir;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import com.fasterxml.jackson.dataformat.yaml.YAMLParser;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.pbshook.config.Setting;
import org.pbshook.functions.policy.PolicyCatalog;
import org.pbshook.hook.Header;
import org.pbshook.hook.PolicySchema;
import org.pbshook.model.ErrorText;
import org.pbshook.model.InputLimit;
import org.pbshook.model.Problem;
import org.yaml.snakeyaml.LoaderOptions;

/** Checks configuration files, so that a broken one never reaches its hook. */
public final class ConfigLoader {
    static final YAMLFactory YAML = YAMLFactory.builder()
            .enable(YAMLParser.Feature.EMPTY_STRING_AS_NULL)
            .loaderOptions(yamlSizeLimit())
            .build();

    /** Reads and writes the same JSON as Python's json module, including NaN and Infinity. */
    static final JsonFactory JSON = JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .disable(JsonWriteFeature.WRITE_NAN_AS_STRINGS)
            .build();

    /** @param json what {@code pbshook.config()} returns, if the file has such a form */
    record Loaded(Setting settings, Optional<String> json) {}

    private ConfigLoader() {}

    private static LoaderOptions yamlSizeLimit() {
        LoaderOptions options = new LoaderOptions();
        options.setCodePointLimit(InputLimit.HOOK_FILE.bytes());
        return options;
    }

    /** The content as JSON, unless the file has no such form. A {@code .CF} file may hold anything. */
    static Optional<String> toJson(HookFiles.File file) throws Problem.Found {
        Optional<JsonFactory> format = formatOf(file);
        if (format.isEmpty()) {
            return Optional.empty();
        }
        try (JsonParser parser = format.get().createParser(file.bytes())) {
            ConfigDocument document = new ConfigDocument(parser);
            Optional<String> json = document.json();
            boolean hasMore = false;
            while (parser.nextToken() != null) {
                hasMore = true;
            }
            if (format.get() == JSON && (hasMore || document.isEmpty())) {
                throw new JsonParseException(parser, hasMore ? "more than one JSON value" : "the file is empty");
            }
            return hasMore ? Optional.empty() : json;
        } catch (IOException e) {
            if (HookFiles.extension(file.path()).equals("CF")) {
                return Optional.empty();
            }
            throw malformed(file, e);
        }
    }

    /** Reads a JSON or YAML file, and names the line and the key of whatever the reader finds invalid. */
    public static <T> T read(HookFiles.File file, Function<Setting, T> reader) throws Problem.Found {
        JsonFactory format = formatOf(file)
                .orElseThrow(
                        () -> new Problem.Found(file.path(), 0, "this configuration must be in a .yaml or .json file"));
        try (JsonParser parser = format.createParser(file.bytes())) {
            Setting settings = new ConfigDocument(parser).settings();
            if (parser.nextToken() != null) {
                throw new JsonParseException(parser, "more than one document");
            }
            return reader.apply(settings);
        } catch (Setting.Invalid e) {
            throw new Problem.Found(file.path(), e.line(), ErrorText.of(e));
        } catch (IOException e) {
            throw malformed(file, e);
        }
    }

    private static Optional<JsonFactory> formatOf(HookFiles.File file) {
        return switch (HookFiles.extension(file.path())) {
            case "json", "CF" -> Optional.of(JSON);
            case "yaml", "yml" -> Optional.of(YAML);
            default -> Optional.empty();
        };
    }

    /**
     * The check that a header's {@code config} stands for: a policy's name, or a {@link ConfigShape}.
     *
     * @throws IllegalArgumentException if it is neither
     */
    static Consumer<Setting> checkFor(String declared) {
        if (declared.startsWith("{")) {
            return ConfigShape.parse(declared);
        }
        Map<String, PolicySchema<?>> schemas = new LinkedHashMap<>();
        PolicyCatalog.ALL.forEach(policy -> policy.schema().ifPresent(schema -> schemas.put(schema.name(), schema)));
        if (!schemas.containsKey(declared)) {
            throw new IllegalArgumentException(
                    "expected one of %s, or a shape such as \"{limit: count}\"".formatted(schemas.keySet()));
        }
        return schemas.get(declared)::check;
    }

    /** A hook's configuration, checked against what its header declares. */
    static Loaded load(HookFiles files, Header header) throws Problem.Found {
        Optional<HookFiles.File> file = files.config();
        if (header.config().isEmpty()) {
            return new Loaded(Setting.NONE, file.isPresent() ? toJson(file.get()) : Optional.empty());
        }
        Consumer<Setting> check = checkFor(header.config());
        if (file.isPresent()) {
            if (file.get().content().isBlank()) {
                // An empty YAML file is valid, but this refuses an empty JSON file, which has been cut short.
                toJson(file.get());
            }
            return read(
                    file.get(),
                    settings -> new Loaded(settings, Optional.of(ConfigDocument.toJson(settings.checked(check)))));
        }
        try {
            check.accept(Setting.NONE);
            return new Loaded(Setting.NONE, Optional.empty());
        } catch (Setting.Invalid e) {
            Path script = files.script().path();
            throw new Problem.Found(
                    script, 0, "needs %s.yaml beside it: %s".formatted(HookFiles.stem(script), e.getMessage()));
        }
    }

    private static Problem.Found malformed(HookFiles.File file, IOException e) {
        if (e instanceof JsonProcessingException bad && bad.getLocation() != null) {
            String cause = bad.getOriginalMessage().replaceAll(" \\((?:start marker|for \\w+ starting) at .*", "");
            return new Problem.Found(
                    file.path(), bad.getLocation().getLineNr(), cause.strip().replaceAll("\\s+", " "));
        }
        return new Problem.Found(file.path(), 0, ErrorText.of(e));
    }
}
