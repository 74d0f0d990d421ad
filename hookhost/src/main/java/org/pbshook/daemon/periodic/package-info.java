/** Runs the periodic hooks. */
package org.pbshook.daemon.periodic;
