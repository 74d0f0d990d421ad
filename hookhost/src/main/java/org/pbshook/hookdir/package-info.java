/** The hook directory: headers, configuration files, lib/, and the numbered revisions of it that the daemon runs. */
package org.pbshook.hookdir;
