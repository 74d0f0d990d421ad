/** The forwarder as the server knows it: its script, its registration and its settings. */
package org.pbshook.forwarder;
