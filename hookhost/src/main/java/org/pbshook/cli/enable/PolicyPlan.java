package org.pbshook.cli.enable;

import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;

/**
 * What {@code enable} or {@code disable} would do. Making a plan changes nothing.
 *
 * @param changes one a line; none if all is as it should be
 * @param notes what else the administrator should know before agreeing
 */
public record PolicyPlan(List<String> changes, List<String> notes, Action action) {
    @FunctionalInterface
    public interface Action {
        /** @return false if the administrator has more to do, and has been told what */
        boolean run(Consumer<String> out) throws IOException;
    }
}
