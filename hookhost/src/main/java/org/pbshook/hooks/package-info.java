/** The hook directory: headers, configuration files, lib/, and the last good copy of each. */
package org.pbshook.hooks;
