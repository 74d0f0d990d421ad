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
            new JunitXml(XMLOutputFactory.newDefaultFactory().createXMLStreamWriter(out)).writeDocument(results);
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

    private void writeDocument(List<CaseResult> results) throws XMLStreamException {
        xml.writeStartDocument("UTF-8", "1.0");
        startSuite("testsuites", NAME, results);
        Map<String, List<CaseResult>> byFile = results.stream()
                .collect(Collectors.groupingBy(CaseResult::file, LinkedHashMap::new, Collectors.toList()));
        for (Map.Entry<String, List<CaseResult>> suite : byFile.entrySet()) {
            startSuite("testsuite", suite.getKey(), suite.getValue());
            for (CaseResult result : suite.getValue()) {
                writeTestCase(result);
            }
            xml.writeEndElement();
        }
        xml.writeEndDocument();
        xml.close();
    }

    private void startSuite(String element, String name, List<CaseResult> results) throws XMLStreamException {
        long failures = CaseReports.count(results, CaseResult.Status.FAILED);
        startElement(
                element,
                name,
                results.stream().mapToDouble(CaseReports::seconds).sum());
        writeAttribute("tests", results.size());
        writeAttribute("failures", failures);
        writeAttribute("errors", results.size() - failures - CaseReports.count(results, CaseResult.Status.PASSED));
    }

    private void writeTestCase(CaseResult result) throws XMLStreamException {
        startElement("testcase", result.name().isEmpty() ? result.file() : result.name(), CaseReports.seconds(result));
        writeAttribute("classname", result.file());
        writeAttribute("file", result.file());
        writeAttribute("line", result.line());
        if (result.fault().isPresent()) {
            CaseResult.Fault fault = result.fault().get();
            xml.writeStartElement(fault.status() == CaseResult.Status.FAILED ? "failure" : "error");
            writeAttribute("type", fault.status());
            writeAttribute(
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

    private void startElement(String element, String name, double seconds) throws XMLStreamException {
        xml.writeCharacters("\n");
        xml.writeStartElement(element);
        writeAttribute("name", name);
        writeAttribute("time", String.format(Locale.ROOT, "%.3f", seconds));
    }

    /** XML has no way to hold most control characters, so they are spelt out. */
    private void writeAttribute(String name, Object value) throws XMLStreamException {
        xml.writeAttribute(name, TextReport.printable(value.toString()));
    }
}
