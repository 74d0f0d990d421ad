package org.pbshook.daemon.spool;

import org.pbshook.chain.Decision;

/** How a hook's run for a spooled event ended, as far as its delivery goes. */
sealed interface DeliveryAttempt {
    /** The hook has had the event, even if it then raised an exception. */
    record Delivered(Decision.Step step) implements DeliveryAttempt {}

    /** The hook lacked a worker, the server or a host function, which is not the event's fault. */
    record Outage(String cause) implements DeliveryAttempt {}

    /** The hook ran past its alarm or lost its worker, which this event may cause every time. */
    record Aborted(Decision.Step step, String cause) implements DeliveryAttempt {}
}
