/**
 * A cache of the cluster in the answering worker, so that a hook which scans jobs or vnodes does not make the server do
 * so. The server is stopped during an event, and so is its log. Objects that the log has named since the last event are
 * fetched again, and attributes whose changes the log would not show are never cached.
 */
package org.pbshook.worker.cache;
