/** The command line. */
package org.pbshook.cli;
