/** Moves a server's native hooks into a hook directory, and switches between the two. */
package org.pbshook.cli.migrate;
