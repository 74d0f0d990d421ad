/** Follows the PBS server's log. */
package org.pbshook.serverlog;
