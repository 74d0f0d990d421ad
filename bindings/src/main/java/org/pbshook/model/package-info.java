/** PBS's values, objects and events as plain Java. Nothing here needs a script engine or a server. */
package org.pbshook.model;
