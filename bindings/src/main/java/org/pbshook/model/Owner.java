package org.pbshook.model;

/**
 * A {@code Job_Owner} or {@code Reserve_Owner}. The server makes it of the requestor, "@" and their host. A user's name
 * can hold an "@" too, as in {@code ann@corp@login1}, and a host's cannot.
 *
 * @param host empty if the text names none
 */
public record Owner(String user, String host) {
    public static Owner of(PbsObject job) {
        return parse(job.get("Job_Owner").orElse(""));
    }

    public static Owner parse(String text) {
        int at = text.lastIndexOf('@');
        return at < 0 ? new Owner(text, "") : new Owner(text.substring(0, at), text.substring(at + 1));
    }
}
