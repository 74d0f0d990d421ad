/** {@code pbshook.state}: what each hook keeps from one run to the next. */
package org.pbshook.functions.state;
