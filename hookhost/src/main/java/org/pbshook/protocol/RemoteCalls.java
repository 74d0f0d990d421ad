package org.pbshook.protocol;

import java.io.IOException;
import org.pbshook.model.ClusterException;
import org.pbshook.model.ErrorText;
import org.pbshook.script.HostCalls;

/** Host functions at the other end of a connection. */
public record RemoteCalls(Connection connection) implements HostCalls {
    /** Serves a call at the end that has the functions. */
    public static Message.Returned answer(Message.Call call, HostCalls functions) {
        try {
            return new Message.Returned(functions.call(call.function(), call.arguments()), null, null);
        } catch (IllegalArgumentException e) {
            return new Message.Returned("", ErrorText.of(e), null);
        } catch (ClusterException e) {
            return new Message.Returned("", null, e.getMessage());
        }
    }

    @Override
    public String call(String function, String arguments) {
        Message.Returned returned;
        try {
            returned = connection.ask(new Message.Call(function, arguments), Message.Returned.class);
        } catch (IOException e) {
            throw ClusterException.outage("the connection to the daemon was lost: " + e, e);
        }
        if (returned.invalid() != null) {
            throw new IllegalArgumentException(returned.invalid());
        }
        if (returned.error() != null) {
            throw ClusterException.refusal(returned.error());
        }
        return returned.json();
    }
}
