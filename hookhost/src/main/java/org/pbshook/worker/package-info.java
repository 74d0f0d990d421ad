/** Runs scripts in supervised processes, which can be lost without harm. */
package org.pbshook.worker;
