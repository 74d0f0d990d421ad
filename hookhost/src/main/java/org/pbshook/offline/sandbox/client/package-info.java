/** What PBS's commands do before they contact the server: read arguments and scripts, and check them. */
package org.pbshook.offline.sandbox.client;
