/** Takes an event through its hooks and arrives at a decision. The daemon and the sandbox share this code. */
package org.pbshook.chain;
