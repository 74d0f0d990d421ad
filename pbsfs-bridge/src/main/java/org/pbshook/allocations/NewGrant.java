package org.pbshook.allocations;

/**
 * A grant that an administrator asks for.
 *
 * @param members are added to those that the project has
 * @param key makes a repeated request change nothing; empty for none
 */
public record NewGrant(String project, long amount, Members members, Validity validity, String why, String key) {
    public NewGrant {
        if (!project.matches("[^\\p{C}\\p{Z}\\uFFFD]([^\\p{C}\\uFFFD]{0,254}[^\\p{C}\\p{Z}\\uFFFD])?")) {
            throw new IllegalArgumentException("expected a project's name, found \"%s\"".formatted(project));
        }
        if (amount < 0) {
            throw new IllegalArgumentException(
                    "a grant cannot have negative hours; to take hours away, use pbshook allocation adjust");
        }
    }
}
