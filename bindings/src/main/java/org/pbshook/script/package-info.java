/**
 * What a running hook can do. The rules are here in Java; the Python and JavaScript bindings, which are resources of
 * this package, only translate.
 */
package org.pbshook.script;
