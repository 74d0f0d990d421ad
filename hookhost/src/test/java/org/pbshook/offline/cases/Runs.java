package org.pbshook.offline.cases;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.DynamicTest;
import org.pbshook.offline.snapshot.SiteFiles;

/** What came of the cases in a directory. */
public record Runs(List<CaseResult> results, Set<String> idle) {
    public static Runs of(Path directory) throws IOException {
        List<CaseResult> results = new ArrayList<>();
        Set<String> idle = Suite.find(List.of(directory), Optional.empty())
                .run(new SiteFiles().toSite(Optional.empty()), "", results::add);
        return new Runs(results, idle);
    }

    /** A test for each case, which passes if that did. */
    public Stream<DynamicTest> asTests() {
        return results.stream()
                .map(result -> DynamicTest.dynamicTest(
                        Path.of(result.file()).getFileName() + ": " + result.name(),
                        () -> Assertions.assertEquals(
                                CaseResult.Status.PASSED, result.status(), CaseReports.text(result))));
    }
}
