/** Alarms, and the upkeep of processes and their memory. */
package org.pbshook.process;
