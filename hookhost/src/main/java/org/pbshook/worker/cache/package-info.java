/**
 * The cluster, kept in the answering worker, so that a hook which scans it does not make the server do so. The server
 * is stopped during an event, and so is its log: whatever the log names since the last event is fetched again, and
 * whatever the log would not name is never kept.
 */
package org.pbshook.worker.cache;
