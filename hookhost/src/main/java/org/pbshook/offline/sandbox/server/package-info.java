/** What {@code pbs_server} does with each request. */
package org.pbshook.offline.sandbox.server;
