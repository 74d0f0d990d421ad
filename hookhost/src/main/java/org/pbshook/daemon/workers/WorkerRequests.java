package org.pbshook.daemon.workers;

import java.io.IOException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.pbshook.model.Deadline;
import org.pbshook.protocol.LookupPages;
import org.pbshook.protocol.Message;
import org.pbshook.protocol.RemoteCalls;
import org.pbshook.protocol.RemoteCluster;
import org.pbshook.script.Invocation;

/** Answers what one run of a hook asks of the daemon: look-ups and host functions. No answer outlasts the alarm. */
final class WorkerRequests {
    private static final ExecutorService FUNCTION_THREADS = Executors.newCachedThreadPool(
            Thread.ofPlatform().daemon().name("function").factory());

    private final Invocation invocation;
    private final Deadline deadline;
    private final LookupPages pages = new LookupPages();
    private boolean cutOff;

    WorkerRequests(Invocation invocation, Deadline deadline) {
        this.invocation = invocation;
        this.deadline = deadline;
    }

    Message answer(Message request) throws IOException {
        Message answer = deadline.apply(() -> switch (request) {
            case Message.Call call -> call(call);
            // Page by page, so that the daemon holds no scan in memory, and the alarm can stop one.
            case Message.Lookup _, Message.Fetch _, Message.More _
            when invocation.cluster() instanceof RemoteCluster server -> server.page(request);
            case Message.Lookup lookup -> pages.first(lookup, invocation.cluster());
            case Message.More _ -> pages.next();
            default -> throw new IOException("a worker cannot say " + request);
        });
        cutOff |= deadline.hasPassed();
        return answer;
    }

    /** Whether the alarm rang before some request was answered. */
    boolean wasCutOff() {
        return cutOff;
    }

    private Message.Returned call(Message.Call call) throws IOException {
        if (deadline.hasPassed()) {
            return overrun(call);
        }
        if (!(invocation.cluster() instanceof RemoteCluster)) {
            return RemoteCalls.answer(call, invocation.functions());
        }
        // The server is waiting, and must not wait for a function that hangs on a disk.
        Future<Message.Returned> result =
                FUNCTION_THREADS.submit(() -> deadline.apply(() -> RemoteCalls.answer(call, invocation.functions())));
        try {
            return result.get(deadline.left().toNanos(), TimeUnit.NANOSECONDS);
        } catch (TimeoutException _) {
            return overrun(call);
        } catch (ExecutionException e) {
            return new Message.Returned("", null, call.function() + " failed: " + e.getCause());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IOException("interrupted while waiting for " + call.function(), e);
        }
    }

    private static Message.Returned overrun(Message.Call call) {
        return new Message.Returned("", null, call.function() + " did not return before the hook's alarm");
    }
}
