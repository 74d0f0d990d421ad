package org.pbshook.protocol;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.pbshook.model.Change;
import org.pbshook.model.EventType;
import org.pbshook.model.LogLine;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.Outcome;
import org.pbshook.model.Verdict;

/**
 * The binary form of {@link Message.Run} and {@link Message.RunResult}. They cross for every event and every hook, and as
 * JSON they took a quarter of the time that the daemon and the worker need for a small hook.
 */
final class RunFormat {
    private static final byte RUN = 1;
    private static final byte RESULT = 2;

    private ByteBuffer bytes;

    private RunFormat(ByteBuffer bytes) {
        this.bytes = bytes;
    }

    static boolean isFormatOf(byte[] body) {
        return body.length > 0 && (body[0] == RUN || body[0] == RESULT);
    }

    static byte[] encode(Message.Run run) {
        RunFormat out = new RunFormat(ByteBuffer.allocate(256));
        out.bytes
                .put(RUN)
                .put((byte) run.type().ordinal())
                .putLong(run.startNanos())
                .putLong(run.endNanos());
        out.put(run.newEvent())
                .put(run.earlier())
                .put(run.redelivery())
                .put(run.cacheUse().ordinal());
        return out.toArray();
    }

    static byte[] encode(Message.RunResult result) {
        RunFormat out = new RunFormat(ByteBuffer.allocate(512));
        Outcome outcome = result.outcome();
        out.bytes.put(RESULT).putLong(result.endNanos());
        switch (outcome.verdict()) {
            case Verdict.Accepted _ -> out.put(0);
            case Verdict.Rejected(String message) -> out.put(1).put(message);
            case Verdict.Failed failed ->
                out.put(2).put(failed.cause().ordinal()).put(failed.detail());
        }
        out.put(outcome.changes()).put(outcome.log().size());
        for (LogLine line : outcome.log()) {
            out.put(line.level()).put(line.job()).put(line.message());
        }
        out.put(outcome.output())
                .put(outcome.restartCycle())
                .put(outcome.caughtError())
                .put(result.continuing())
                .put(result.exiting());
        return out.toArray();
    }

    static Message decode(byte[] body) throws IOException {
        RunFormat in = new RunFormat(ByteBuffer.wrap(body));
        try {
            return in.bytes.get() == RUN ? in.run() : in.result();
        } catch (RuntimeException e) {
            throw new IOException("received a damaged message", e);
        }
    }

    private Message.Run run() {
        return new Message.Run(
                EventType.values()[bytes.get()],
                bytes.getLong(),
                bytes.getLong(),
                flag(),
                list(this::change),
                flag(),
                Message.CacheUse.values()[bytes.getInt()]);
    }

    private Message.RunResult result() {
        long endNanos = bytes.getLong();
        Verdict verdict = switch (bytes.getInt()) {
            case 0 -> new Verdict.Accepted();
            case 1 -> new Verdict.Rejected(text());
            default -> new Verdict.Failed(Verdict.Cause.values()[bytes.getInt()], text());
        };
        Outcome outcome = new Outcome(
                verdict,
                list(this::change),
                list(() -> new LogLine(bytes.getInt(), text(), text())),
                text(),
                flag(),
                text());
        return new Message.RunResult(outcome, endNanos, flag(), flag());
    }

    private Change change() {
        return new Change(ObjectKind.values()[bytes.getInt()], text(), text(), optionalText(), optionalText());
    }

    private <T> List<T> list(Supplier<T> element) {
        List<T> elements = new ArrayList<>();
        for (int left = bytes.getInt(); left > 0; left--) {
            elements.add(element.get());
        }
        return elements;
    }

    private boolean flag() {
        return bytes.getInt() != 0;
    }

    private @Nullable String optionalText() {
        return flag() ? text() : null;
    }

    private String text() {
        int length = bytes.getInt();
        String text = bytes.asCharBuffer().limit(length).toString();
        bytes.position(bytes.position() + Character.BYTES * length);
        return text;
    }

    private RunFormat put(List<Change> changes) {
        put(changes.size());
        for (Change change : changes) {
            put(change.kind().ordinal()).put(change.object()).put(change.key());
            putOptional(change.before()).putOptional(change.after());
        }
        return this;
    }

    private RunFormat putOptional(@Nullable String text) {
        return text == null ? put(false) : put(true).put(text);
    }

    /** As UTF-16, since text can have lone surrogates, which stand for bytes that are not UTF-8. */
    private RunFormat put(String text) {
        put(text.length());
        reserve(Character.BYTES * text.length());
        bytes.asCharBuffer().put(text.toCharArray());
        bytes.position(bytes.position() + Character.BYTES * text.length());
        return this;
    }

    private RunFormat put(boolean flag) {
        return put(flag ? 1 : 0);
    }

    private RunFormat put(int number) {
        reserve(Integer.BYTES);
        bytes.putInt(number);
        return this;
    }

    private void reserve(int count) {
        if (bytes.remaining() < count) {
            bytes = ByteBuffer.allocate(2 * bytes.position() + count).put(bytes.flip());
        }
    }

    private byte[] toArray() {
        return Arrays.copyOf(bytes.array(), bytes.position());
    }
}
