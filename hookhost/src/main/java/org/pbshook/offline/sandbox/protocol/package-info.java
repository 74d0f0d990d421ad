/** What PBS's commands and its server have in common: callers, values and errors. */
package org.pbshook.offline.sandbox.protocol;
