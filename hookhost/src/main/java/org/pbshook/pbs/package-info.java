/** The live server: libpbs, qmgr and the forwarder's registration. */
package org.pbshook.pbs;
