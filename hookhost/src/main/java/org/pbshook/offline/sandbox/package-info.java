/** An offline model of a PBS server, for trying hooks. {@link org.pbshook.offline.sandbox.Sandbox} is the way in. */
package org.pbshook.offline.sandbox;
