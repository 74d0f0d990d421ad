package org.pbshook.process;

import java.util.Map;

/** Who is running this command, for a history of changes. */
public final class Author {
    private Author() {}

    public static String of(Map<String, String> environment) {
        String user = System.getProperty("user.name");
        return environment.containsKey("SUDO_USER") ? environment.get("SUDO_USER") + " as " + user : user;
    }
}
