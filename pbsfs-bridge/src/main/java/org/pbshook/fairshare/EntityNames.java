package org.pbshook.fairshare;

import org.pbshook.model.SafeText;

/** Which names survive in the usage file. The scheduler forgets any other entity's usage at each reload. */
public final class EntityNames {
    static final int MAX_LENGTH = 49;

    private EntityNames() {}

    public static boolean isValid(String name) {
        for (int i = 0; i < name.length(); i++) {
            if (!isValid(name.charAt(i))) {
                return false;
            }
        }
        return !name.isEmpty() && name.length() <= MAX_LENGTH;
    }

    static boolean isValid(char c) {
        return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || " .-_:".indexOf(c) >= 0;
    }

    static String invalidNameMessage(String name) {
        return "PBS cannot keep usage for \"" + SafeText.oneLine(name) + "\": a name has 1 to " + MAX_LENGTH
                + " letters, digits, spaces and . - _ :";
    }
}
