package org.pbshook.script;

/**
 * The {@code lib/} directory that hooks import from.
 *
 * @param version changes whenever a file in it does. In the daemon it is a digest of them all, or 0 for none.
 */
public record Library(String directory, long version) {
    public static final Library NONE = new Library("/nonexistent/lib", 0);
}
