/** The live server: libpbs, and the objects, schedulers and native hooks that it shows. */
package org.pbshook.pbs;
