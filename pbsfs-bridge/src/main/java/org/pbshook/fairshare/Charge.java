package org.pbshook.fairshare;

/**
 * What one run of a job has cost its entity.
 *
 * @param key identifies the run
 * @param charged what the scheduler has charged for the run, after decay
 * @param missed what the usage formula gives for the use that the scheduler has not seen
 * @param estimated whether PBS left out something that had to be estimated
 * @param epoch of {@code charged}; see {@link Decay}
 */
public record Charge(String key, String entity, double charged, double missed, boolean estimated, long epoch) {}
