/** A hook as it is loaded: its script, header and configuration. */
package org.pbshook.hook;
