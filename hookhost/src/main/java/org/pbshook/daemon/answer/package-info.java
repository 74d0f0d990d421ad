/** Answers the events that the server waits for. */
package org.pbshook.daemon.answer;
