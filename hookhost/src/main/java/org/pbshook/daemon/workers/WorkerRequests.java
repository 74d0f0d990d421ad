package org.pbshook.daemon.workers;

import java.io.IOException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.pbshook.model.Cluster;
import org.pbshook.model.Deadline;
import org.pbshook.protocol.LookupPages;
import org.pbshook.protocol.Message;
import org.pbshook.protocol.RemoteCalls;
import org.pbshook.protocol.RemoteCluster;
import org.pbshook.script.HostCalls;

/** Answers what one run of a hook asks of the daemon: look-ups, host functions, and the check of its changes. Only that check may outlast the alarm. */
final class WorkerRequests {
    private static final ExecutorService FUNCTION_THREADS = Executors.newCachedThreadPool(
            Thread.ofPlatform().daemon().name("function").factory());

    private final Cluster cluster;
    private final HostCalls functions;
    private final Deadline deadline;
    private final LookupPages pages = new LookupPages();

    WorkerRequests(Cluster cluster, HostCalls functions, Deadline deadline) {
        this.cluster = cluster;
        this.functions = functions;
        this.deadline = deadline;
    }

    Message answer(Message request) throws IOException {
        return deadline.apply(() -> switch (request) {
            case Message.Call call -> call(call);
            case Message.Validate validate when cluster instanceof RemoteCluster server -> server.validate(validate);
            // Page by page, so that the daemon holds no scan in memory, and the alarm can stop one.
            case Message.Lookup _, Message.Fetch _, Message.More _
            when cluster instanceof RemoteCluster server -> server.page(request);
            case Message.Lookup lookup -> pages.first(lookup, cluster);
            case Message.More _ -> pages.next();
            default -> throw new IOException("a worker cannot say " + request);
        });
    }

    private Message.Returned call(Message.Call call) throws IOException {
        if (deadline.hasPassed()) {
            return overrun(call);
        }
        if (!(cluster instanceof RemoteCluster)) {
            return RemoteCalls.answer(call, functions);
        }
        // The server is waiting, and must not wait for a function that hangs on a disk.
        Future<Message.Returned> result =
                FUNCTION_THREADS.submit(() -> deadline.apply(() -> RemoteCalls.answer(call, functions)));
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
