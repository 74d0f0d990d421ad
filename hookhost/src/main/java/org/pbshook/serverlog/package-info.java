/** Follows the PBS server's logs, which have one file for each day. */
package org.pbshook.serverlog;
