package org.pbshook.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.MapperFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.PropertyNamingStrategies;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.util.HexFormat;
import org.pbshook.config.Setting;
import org.pbshook.model.Verdict;

/** How our records look as JSON, on sockets and in files. */
public final class Json {
    /**
     * Users choose the names and values of their variables. By default, Jackson would refuse long ones, and keep the
     * names in one table that all later messages share and that colliding names break.
     */
    private static final JsonFactory FACTORY = JsonFactory.builder()
            .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxNameLength(Integer.MAX_VALUE)
                    .maxStringLength(Integer.MAX_VALUE)
                    .build())
            .build();

    public static final ObjectMapper MAPPER = builder().build();

    @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "is")
    private interface Tagged {}

    private Json() {}

    public static JsonMapper.Builder builder() {
        return JsonMapper.builder(FACTORY.copy())
                .propertyNamingStrategy(PropertyNamingStrategies.SNAKE_CASE)
                .enable(SerializationFeature.WRITE_ENUMS_USING_TO_STRING)
                .enable(DeserializationFeature.READ_ENUMS_USING_TO_STRING)
                .disable(SerializationFeature.FAIL_ON_EMPTY_BEANS)
                .disable(MapperFeature.AUTO_DETECT_IS_GETTERS)
                .addMixIn(Verdict.class, Tagged.class)
                .addMixIn(Setting.Value.class, Tagged.class)
                .registerSubtypes(Setting.Value.class.getPermittedSubclasses())
                .registerSubtypes(Verdict.class.getPermittedSubclasses());
    }

    /**
     * JSON that may name a job's variables, ready to be parsed. Bytes that are not UTF-8 travel as lone surrogates,
     * which Jackson takes in a member's name only if they are not escaped.
     */
    public static String text(byte[] json) {
        String text = new String(json, UTF_8);
        StringBuilder plain = new StringBuilder();
        int copied = 0;
        for (int at = text.indexOf('\\'); at >= 0; at = text.indexOf('\\', at + 2)) {
            if (isSurrogateEscape(text, at)) {
                plain.append(text, copied, at).append((char) HexFormat.fromHexDigits(text, at + 2, at + 6));
                copied = at + 6;
            }
        }
        return copied == 0 ? text : plain.append(text, copied, text.length()).toString();
    }

    private static boolean isSurrogateEscape(String text, int at) {
        return at + 6 <= text.length()
                && text.charAt(at + 1) == 'u'
                && "dD".indexOf(text.charAt(at + 2)) >= 0
                && Character.digit(text.charAt(at + 3), 16) >= 8
                && HexFormat.isHexDigit(text.charAt(at + 4))
                && HexFormat.isHexDigit(text.charAt(at + 5));
    }
}
