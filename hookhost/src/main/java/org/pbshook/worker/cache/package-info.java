/**
 * A cache of the cluster in the answering worker, so that a hook which scans jobs or vnodes does not make the server do
 * so. The server is stopped during an event, and so is its log. Objects that the log has named since the last event are
 * fetched again. The cache holds the attributes that hooks read, as far as something tells of their changes.
 */
package org.pbshook.worker.cache;
