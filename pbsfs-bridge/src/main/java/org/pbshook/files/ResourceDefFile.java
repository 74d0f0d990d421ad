package org.pbshook.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.pbshook.model.InputLimit;
import org.pbshook.model.ResourceDef;

/** {@code server_priv/resourcedef}, where the server keeps the site's resources: {@code ngpus type=long flag=hn}. */
public final class ResourceDefFile {
    private ResourceDefFile() {}

    public static Path in(PbsConf conf) {
        return conf.home().resolve("server_priv/resourcedef");
    }

    /** A site that has defined no resource has no such file. */
    public static List<ResourceDef> read(Path file) throws IOException {
        return Files.exists(file) ? parse(InputLimit.PBS_FILE.readText(file, UTF_8)) : List.of();
    }

    public static List<ResourceDef> parse(String text) {
        List<ResourceDef> definitions = new ArrayList<>();
        for (String line : text.lines().map(String::strip).toList()) {
            if (!line.isEmpty() && !line.startsWith("#")) {
                List<String> words = List.of(line.split("[\\s=]+"));
                definitions.add(
                        ResourceDef.custom(words.getFirst(), after("type", words, "long"), after("flag", words, "")));
            }
        }
        return definitions;
    }

    private static String after(String keyword, List<String> words, String otherwise) {
        int at = words.lastIndexOf(keyword);
        return at > 0 && at + 1 < words.size() ? words.get(at + 1) : otherwise;
    }
}
