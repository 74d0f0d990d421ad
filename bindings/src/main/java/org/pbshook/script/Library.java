package org.pbshook.script;

/**
 * The {@code lib/} directory that hooks import from.
 *
 * @param version changes whenever a file in the directory does. In the daemon, the version is a digest of all the
 *     files, or 0 for none.
 */
public record Library(String directory, long version) {
    public static final Library NONE = new Library("/nonexistent/lib", 0);
}
