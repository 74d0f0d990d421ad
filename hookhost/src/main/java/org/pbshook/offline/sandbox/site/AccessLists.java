package org.pbshook.offline.sandbox.site;

import java.util.Collection;
import java.util.function.Predicate;
import org.pbshook.files.CommaList;
import org.pbshook.offline.sandbox.protocol.TextParts;

/** PBS's access control lists. The first entry that matches decides; a lone + or - decides for everyone else. */
public final class AccessLists {
    private AccessLists() {}

    public static boolean admitsUser(String list, String user, String host) {
        return admits(
                list,
                entry -> TextParts.before(entry, '@').equals(user)
                        && (!entry.contains("@") || isHost(TextParts.after(entry, '@'), host)));
    }

    /** An empty list admits the server's own host. */
    public static boolean admitsHost(String list, String host, String serverHost) {
        return admits(list.isEmpty() ? serverHost : list, entry -> isHost(entry, host));
    }

    public static boolean admitsGroups(String list, Collection<String> groups) {
        return admits(list, groups::contains);
    }

    private static boolean isHost(String pattern, String host) {
        String suffix = pattern.startsWith("*") ? pattern.substring(1) : pattern;
        int start = pattern.startsWith("*") ? host.length() - suffix.length() : 0;
        return start >= 0 && host.substring(start).equalsIgnoreCase(suffix);
    }

    private static boolean admits(String list, Predicate<String> matches) {
        boolean others = false;
        for (String entry : CommaList.split(list)) {
            boolean allows = !entry.startsWith("-");
            String name = !allows || entry.startsWith("+") ? entry.substring(1) : entry;
            if (name.isEmpty()) {
                others = allows;
            } else if (matches.test(name)) {
                return allows;
            }
        }
        return others;
    }
}
