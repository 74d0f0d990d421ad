/** Starts, watches and replaces the worker processes. */
package org.pbshook.daemon.workers;
