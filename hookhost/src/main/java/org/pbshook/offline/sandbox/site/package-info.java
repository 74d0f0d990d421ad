/** A server's configuration, and the {@code qmgr} language in which it is written. */
package org.pbshook.offline.sandbox.site;
