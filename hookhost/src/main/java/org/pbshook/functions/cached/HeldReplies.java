package org.pbshook.functions.cached;

import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.pbshook.format.Json;
import org.pbshook.model.Deadline;
import org.pbshook.model.MonotonicClock;
import org.pbshook.script.HostCalls;
import org.pbshook.script.Script;

/** Repeats the daemon's replies to {@code pbshook.cached} while they hold, which saves a worker the round trip. */
public final class HeldReplies {
    private static final int MAX_REPLIES = 1000;

    private final MonotonicClock clock;
    private final Map<Call, Held> replies = new HashMap<>();

    private record Call(String hook, String function, String arguments) {}

    private record Held(Script script, String reply, Deadline end) {}

    public HeldReplies(MonotonicClock clock) {
        this.clock = clock;
    }

    public static boolean serves(String function) {
        return function.startsWith("cached.");
    }

    public synchronized String call(Script script, String function, String arguments, HostCalls daemon)
            throws IOException {
        Call call = new Call(script.name(), function, arguments);
        Held held = replies.get(call);
        if (held != null && !held.end().hasPassed() && held.script().equals(script)) {
            return held.reply();
        }
        Deadline asked = clock.after(Duration.ZERO);
        String reply = daemon.call(function, arguments);
        if (function.equals("cached.store") || replies.size() >= MAX_REPLIES) {
            replies.clear();
        }
        long holdsMillis = Json.MAPPER.readValue(reply, CachedReply.class).holdsMillis();
        if (holdsMillis > 0) {
            replies.put(call, new Held(script, reply, asked.plus(Duration.ofMillis(holdsMillis))));
        }
        return reply;
    }
}
