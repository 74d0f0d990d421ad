package org.pbshook.cli;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import org.pbshook.format.ShellWords;

/** What a command printed when it ran in this process. */
public record Console(int status, String out, String err) {
    /** @param line pbshook's arguments, as for a shell */
    public static Console of(String line) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int status = Main.run(
                new PrintWriter(out),
                new PrintWriter(err),
                ShellWords.ofShell(line).toArray(String[]::new));
        return new Console(status, out.toString(), err.toString());
    }

    public List<JsonNode> json() throws IOException {
        return new ObjectMapper()
                .readerFor(JsonNode.class)
                .<JsonNode>readValues(out)
                .readAll();
    }
}
