package org.pbshook.pbs.settings;

import java.util.List;

/**
 * A step with all that taking it back needs. {@code enabled.json} stores these.
 *
 * @param before an attribute's earlier value, if it had one; the lines that a file's new line replaced
 * @param endedFile whether the step also gave its file a final line end
 */
public record AppliedStep(SetupStep step, List<String> before, boolean endedFile) {}
