package org.pbshook.offline.sandbox.report;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.util.Map;
import org.pbshook.offline.sandbox.CommandResult;

/** Writes each answer as one line of JSON. */
public final class JsonReport {
    private final JsonFactory factory = new JsonFactory().disable(JsonGenerator.Feature.AUTO_CLOSE_TARGET);
    private final PrintWriter out;

    public JsonReport(PrintWriter out) {
        this.out = out;
    }

    public void print(CommandResult answer) {
        try (JsonGenerator json = factory.createGenerator(out)) {
            json.writeStartObject();
            json.writeStringField("verdict", answer.accepted() ? "accept" : "reject");
            json.writeStringField("message", answer.message());
            json.writeObjectFieldStart("job");
            for (Map.Entry<String, String> attribute : answer.status().entrySet()) {
                json.writeStringField(attribute.getKey(), attribute.getValue());
            }
            json.writeEndObject();
            json.writeArrayFieldStart("log");
            for (String line : answer.log()) {
                json.writeString(line);
            }
            json.writeEndArray();
            json.writeEndObject();
            json.writeRaw('\n');
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
