/** Runs scripts inside this process. */
package org.pbshook.interpreter;
