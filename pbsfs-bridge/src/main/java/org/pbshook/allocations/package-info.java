/** Projects' grants of cpu-hours, what jobs have reserved of them, and what their runs were charged. */
package org.pbshook.allocations;
