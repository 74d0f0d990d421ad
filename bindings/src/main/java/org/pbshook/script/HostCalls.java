package org.pbshook.script;

/** How the {@code pbshook} module reaches functions that live in the host. */
@FunctionalInterface
public interface HostCalls {
    HostCalls NONE = (function, _) -> {
        throw new IllegalArgumentException(function + " is not available here");
    };

    /**
     * @param arguments a JSON array, in the order of {@link HostFunction#arguments()}
     * @return JSON
     * @throws IllegalArgumentException which the script sees as a {@code ValueError}
     * @throws org.pbshook.model.ClusterException which the script sees as a {@code RuntimeError}
     */
    String call(String function, String arguments);
}
