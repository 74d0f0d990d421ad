/** Runs a hook directory inside a command, for the sandbox. */
package org.pbshook.offline.hooks;
