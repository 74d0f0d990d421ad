package org.pbshook.hooks;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.dataformat.yaml.YAMLFactory;
import com.fasterxml.jackson.dataformat.yaml.YAMLParser;
import java.io.IOException;
import java.io.StringWriter;
import java.util.Optional;

/** Checks configuration files, so that a broken one never reaches its hook. */
final class Configs {
    /** Takes what Python's json module takes. */
    private static final JsonFactory JSON = JsonFactory.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .build();

    private Configs() {}

    /** The content as JSON, if it has a form that can be given so. A {@code .CF} file may hold anything. */
    static Optional<String> toJson(HookFiles.File file) throws Problem.Found {
        String ending = HookFiles.ending(file.path());
        try {
            return switch (ending) {
                case "json", "CF" -> convert(JSON, file);
                case "yaml", "yml" ->
                    convert(
                            YAMLFactory.builder()
                                    .enable(YAMLParser.Feature.EMPTY_STRING_AS_NULL)
                                    .build(),
                            file);
                default -> Optional.empty();
            };
        } catch (IOException e) {
            if (ending.equals("CF")) {
                return Optional.empty();
            }
            if (e instanceof JsonProcessingException bad && bad.getLocation() != null) {
                String cause = bad.getOriginalMessage().replaceAll(" \\((?:start marker|for \\w+ starting) at .*", "");
                throw new Problem.Found(
                        file.path(),
                        bad.getLocation().getLineNr(),
                        cause.strip().replaceAll("\\s+", " "));
            }
            throw new Problem.Found(file.path(), 0, e.getMessage());
        }
    }

    private static Optional<String> convert(JsonFactory format, HookFiles.File file) throws IOException {
        StringWriter json = new StringWriter();
        boolean exact = true;
        int documents = 0;
        try (JsonParser parser = format.createParser(file.bytes());
                JsonGenerator generator = JSON.createGenerator(json)) {
            while (parser.nextToken() != null) {
                // The parser gives a YAML alias as its name, not as what it stands for.
                exact &= !(parser instanceof YAMLParser yaml && yaml.isCurrentAlias());
                generator.copyCurrentEvent(parser);
                documents += parser.getParsingContext().inRoot() ? 1 : 0;
            }
            if (format == JSON && documents != 1) {
                throw new JsonParseException(parser, documents == 0 ? "the file is empty" : "more than one JSON value");
            }
        }
        return exact && documents <= 1 ? Optional.of(documents == 0 ? "null" : json.toString()) : Optional.empty();
    }
}
