/** What {@code pbs_server} does with each request. */
package org.pbshook.sandbox.server;
