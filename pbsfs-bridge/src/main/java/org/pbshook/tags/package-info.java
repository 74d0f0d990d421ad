/** Works out which tags each vnode should have at a time of day, and what must change to get there. */
package org.pbshook.tags;
