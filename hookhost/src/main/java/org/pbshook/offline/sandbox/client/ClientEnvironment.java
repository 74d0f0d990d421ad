package org.pbshook.offline.sandbox.client;

import java.time.ZonedDateTime;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.pbshook.offline.sandbox.protocol.Caller;
import org.pbshook.offline.sandbox.protocol.Refusal;

/** All that a command knows without asking the server. */
public record ClientEnvironment(Caller caller, String server, ZonedDateTime now) {
    private static final Pattern JOB_ID = Pattern.compile("([0-9]+(?:\\[[0-9,:-]*])?)(?:\\.[^\\s@]+)?(?:@\\S+)?");
    private static final Pattern RESV_ID = Pattern.compile("([RSM][0-9]+)(?:\\.[^\\s@]+)?(?:@\\S+)?");

    /** The full form of a job's id, of which users often give only the number. */
    public String jobId(String written) {
        return complete(JOB_ID, written, "job");
    }

    public String resvId(String written) {
        return complete(RESV_ID, written, "reservation");
    }

    public static boolean isResvId(String written) {
        return RESV_ID.matcher(written).matches();
    }

    private String complete(Pattern form, String written, String what) {
        Matcher id = form.matcher(written);
        if (!id.matches()) {
            throw new Refusal("illegally formed " + what + " identifier: " + written);
        }
        return id.group(1) + "." + server;
    }
}
