/** A site saved in files: taking one from a live server, and starting sandboxes from it. */
package org.pbshook.offline.snapshot;
