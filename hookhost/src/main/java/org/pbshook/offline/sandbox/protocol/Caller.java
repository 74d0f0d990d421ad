package org.pbshook.offline.sandbox.protocol;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Whoever runs a command, and from where.
 *
 * @param groups the primary one first; empty if unknown, and then any group that the user names is believed
 * @param directory the working directory as the cluster sees it. It need not exist here.
 * @param files where relative names of job scripts start on this machine
 */
public record Caller(
        String user, String host, List<String> groups, String directory, Path files, Map<String, String> environment) {
    public static final String ROOT = "root";

    /** A user who has just logged in, and of whom nothing else is known. */
    public static Caller of(String user, String host) {
        return login(user, host, ROOT.equals(user) ? "/root" : "/home/" + user, "/bin/bash");
    }

    public static Caller login(String user, String host, String home, String shell) {
        Map<String, String> environment = new LinkedHashMap<>();
        environment.put("HOME", home);
        environment.put("LOGNAME", user);
        environment.put("PATH", "/usr/bin:/bin");
        environment.put("SHELL", shell);
        environment.put("LANG", "C.UTF-8");
        return new Caller(user, host, List.of(), home, Path.of(""), environment);
    }

    public Caller withGroups(List<String> names) {
        return new Caller(user, host, List.copyOf(names), directory, files, environment);
    }

    public Caller inDirectory(String workingDirectory, Path localFiles) {
        return new Caller(user, host, groups, workingDirectory, localFiles, environment);
    }

    /** Adds to the environment, replacing variables of the same name. */
    public Caller withVariables(Map<String, String> variables) {
        Map<String, String> merged = new LinkedHashMap<>(environment);
        merged.putAll(variables);
        return new Caller(user, host, groups, directory, files, merged);
    }

    public Optional<String> variable(String name) {
        return Optional.ofNullable(environment.get(name));
    }

    /** {@code user@host}. */
    public String address() {
        return user + "@" + host;
    }

    public boolean isRoot() {
        return ROOT.equals(user);
    }

    public String primaryGroup() {
        return groups.isEmpty() ? user : groups.getFirst();
    }
}
