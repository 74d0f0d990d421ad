/** Takes accounting logs through a hook directory, and sums up what the hooks would have done. */
package org.pbshook.offline.replay;
