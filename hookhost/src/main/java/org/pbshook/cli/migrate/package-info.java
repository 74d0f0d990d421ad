/** Copies a server's native hooks into a hook directory, and checks whether the copies can run. */
package org.pbshook.cli.migrate;
