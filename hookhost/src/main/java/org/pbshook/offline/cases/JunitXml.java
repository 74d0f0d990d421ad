package org.pbshook.offline.cases;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;
import org.pbshook.offline.sandbox.report.TextReport;

/** Results as CI systems read them: a suite for each file. A wrong answer is a failure, and anything else an error. */
public final class JunitXml {
    private static final String NAME = "pbshook";

    private final XMLStreamWriter xml;

    private JunitXml(XMLStreamWriter xml) {
        this.xml = xml;
    }

    public static void write(Path file, List<CaseResult> results) throws IOException {
        Files.createDirectories(file.toAbsolutePath().resolveSibling("").normalize());
        try (Writer out = Files.newBufferedWriter(file)) {
            new JunitXml(XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(out)).document(results);
        } catch (XMLStreamException e) {
            throw new IOException("cannot write " + file + ": " + e.getMessage(), e);
        }
    }

    /** Deletes the file only if it holds pbshook's own results. */
    public static void discard(Path file) throws IOException {
        if (new String(Files.readAllBytes(file), UTF_8).contains("<testsuites name=\"" + NAME + "\"")) {
            Files.delete(file);
        }
    }

    private void document(List<CaseResult> results) throws XMLStreamException {
        xml.writeStartDocument("UTF-8", "1.0");
        start("testsuites", NAME, results);
        Map<String, List<CaseResult>> byFile = results.stream()
                .collect(Collectors.groupingBy(CaseResult::file, LinkedHashMap::new, Collectors.toList()));
        for (Map.Entry<String, List<CaseResult>> suite : byFile.entrySet()) {
            start("testsuite", suite.getKey(), suite.getValue());
            for (CaseResult result : suite.getValue()) {
                testCase(result);
            }
            xml.writeEndElement();
        }
        xml.writeEndDocument();
        xml.close();
    }

    private void start(String element, String name, List<CaseResult> results) throws XMLStreamException {
        long failures = CaseReports.count(results, CaseResult.Status.FAILED);
        open(element, name, results.stream().mapToDouble(CaseReports::seconds).sum());
        attribute("tests", results.size());
        attribute("failures", failures);
        attribute("errors", results.size() - failures - CaseReports.count(results, CaseResult.Status.PASSED));
    }

    private void testCase(CaseResult result) throws XMLStreamException {
        open("testcase", result.name().isEmpty() ? result.file() : result.name(), CaseReports.seconds(result));
        attribute("classname", result.file());
        attribute("file", result.file());
        attribute("line", result.line());
        if (result.fault().isPresent()) {
            CaseResult.Fault fault = result.fault().get();
            xml.writeStartElement(fault.status() == CaseResult.Status.FAILED ? "failure" : "error");
            attribute("type", fault.status());
            attribute(
                    "message",
                    fault.mismatches().stream()
                            .findFirst()
                            .map(first -> "expected " + first.expected() + ", actual " + first.actual())
                            .orElse(fault.message()));
            xml.writeCharacters(CaseReports.text(result));
            xml.writeEndElement();
        }
        xml.writeEndElement();
    }

    private void open(String element, String name, double seconds) throws XMLStreamException {
        xml.writeCharacters("\n");
        xml.writeStartElement(element);
        attribute("name", name);
        attribute("time", String.format(Locale.ROOT, "%.3f", seconds));
    }

    /** XML has no way to hold most control characters, so they are spelt out. */
    private void attribute(String name, Object value) throws XMLStreamException {
        xml.writeAttribute(name, TextReport.printable(value.toString()));
    }
}
