/** Case files, which say what hooks should make of commands and events, and {@code pbshook test}, which runs them. */
package org.pbshook.offline.cases;
