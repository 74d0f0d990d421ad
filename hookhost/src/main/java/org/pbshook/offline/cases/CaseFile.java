package org.pbshook.offline.cases;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pbshook.model.ErrorText;
import org.pbshook.model.Problem;
import org.pbshook.offline.sandbox.protocol.TextFiles;

/** Groups the lines of a file into cases. */
final class CaseFile {
    private final Path file;
    private final List<Case> cases = new ArrayList<>();
    /** What every later case starts with. */
    private final List<CaseLine> shared = new ArrayList<>();

    private final List<CaseLine> block = new ArrayList<>();
    private CaseLineReader.@Nullable Heading heading;

    private CaseFile(Path file) {
        this.file = file;
    }

    static List<Case> read(Path file) throws Problem.Found {
        String text;
        try {
            text = TextFiles.read(file);
        } catch (IllegalArgumentException e) {
            throw new Problem.Found(file, 0, ErrorText.of(e));
        }
        if (text.indexOf('\0') >= 0) {
            throw new Problem.Found(file, 0, "holds NUL bytes, as UTF-16 does; save it as UTF-8");
        }
        CaseFile parser = new CaseFile(file);
        for (CaseLineReader.Entry entry : CaseLineReader.read(file, text)) {
            parser.add(entry);
        }
        parser.endBlock();
        if (parser.cases.isEmpty()) {
            throw new Problem.Found(file, 0, "holds no case, such as: qsub -l walltime=10:00 => accept");
        }
        return parser.cases;
    }

    private void add(CaseLineReader.Entry entry) throws Problem.Found {
        switch (entry) {
            case CaseLineReader.Heading next -> {
                endBlock();
                heading = next;
            }
            case CaseLineReader.Instruction(CaseLine line, boolean indented) when indented -> addToBlock(line);
            case CaseLineReader.Instruction(CaseLine line, boolean _) -> {
                endBlock();
                addUnindented(line);
            }
        }
    }

    private void addToBlock(CaseLine line) throws Problem.Found {
        if (heading == null) {
            throw new Problem.Found(file, line.number(), "is indented, but under no \"case NAME\" or \"setup\"");
        }
        if (line.keyword().definesSite()
                && block.stream().anyMatch(earlier -> earlier.keyword().isRequest())) {
            throw new Problem.Found(file, line.number(), line.keyword() + " must come before the first command");
        }
        block.add(line);
    }

    private void addUnindented(CaseLine line) throws Problem.Found {
        if (line.keyword().isRequest()) {
            addCase(line.number(), line.toString(), List.of(line));
        } else if (line.keyword() == Keyword.WAIT || !line.expectations().isEmpty()) {
            throw new Problem.Found(file, line.number(), "belongs in a case: indent it under \"case NAME\"");
        } else {
            dropOverridden(line);
            shared.add(line);
        }
    }

    /**
     * Drops the shared lines that this one overrides. Otherwise a file that sets a time or user before each case takes
     * quadratic time.
     */
    private void dropOverridden(CaseLine line) {
        boolean dated = line.keyword() == Keyword.AT && line.words().getFirst().contains("-");
        for (int i = shared.size() - 1; i >= 0 && !shared.get(i).keyword().isRequest(); i--) {
            CaseLine earlier = shared.get(i);
            if (earlier.keyword() == line.keyword()
                    && earlier.expectations().isEmpty()
                    && (dated
                            || (line.keyword() == Keyword.USER
                                    && earlier.words().equals(line.words())))) {
                shared.remove(i);
            }
        }
    }

    private void endBlock() throws Problem.Found {
        if (heading == null) {
            return;
        }
        if (block.isEmpty()) {
            throw new Problem.Found(file, heading.number(), "no indented line follows");
        }
        if (heading.name().isPresent()) {
            addCase(heading.number(), heading.name().get(), block);
        } else {
            shared.addAll(block);
        }
        heading = null;
        block.clear();
    }

    private void addCase(int number, String name, List<CaseLine> own) throws Problem.Found {
        if (own.stream().allMatch(line -> line.expectations().isEmpty())) {
            throw new Problem.Found(
                    file,
                    number,
                    "this case expects nothing: end a command with => accept, or indent shared commands under \"setup\"");
        }
        cases.add(new Case(
                file, number, name, Stream.concat(shared.stream(), own.stream()).toList()));
    }
}
