/** Puts shipped policies in force with all that they need, and takes that back. */
package org.pbshook.cli.enable;
