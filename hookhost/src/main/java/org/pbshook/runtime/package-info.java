/** Runs scripts inside this process. */
package org.pbshook.runtime;
