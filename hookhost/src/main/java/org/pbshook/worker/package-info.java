/** A worker process, which runs scripts for the daemon and can be lost without harm. */
package org.pbshook.worker;
