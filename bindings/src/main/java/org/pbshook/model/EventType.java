package org.pbshook.model;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** The server's hook events. */
public enum EventType {
    QUEUEJOB(Delivery.ANSWERED, "job"),
    POSTQUEUEJOB(Delivery.ANSWERED, "job"),
    MODIFYJOB(Delivery.ANSWERED, "job", "job_o"),
    MOVEJOB(Delivery.ANSWERED, "job", "src_queue"),
    RUNJOB(Delivery.ANSWERED, "job"),
    RESVSUB(Delivery.ANSWERED, "resv"),
    MODIFYRESV(Delivery.ANSWERED, "resv", "resv_o", "job", "job_o"),
    JOBOBIT(Delivery.SPOOLED, "job"),
    RESV_CONFIRM(Delivery.SPOOLED, "resv"),
    RESV_BEGIN(Delivery.SPOOLED, "resv"),
    RESV_END(Delivery.SPOOLED, "resv"),
    MANAGEMENT(Delivery.SPOOLED, "management"),
    MODIFYVNODE(Delivery.SPOOLED, "vnode", "vnode_o"),
    PERIODIC(Delivery.TIMED, "vnode_list", "resv_list");

    /** How an event reaches its hooks. */
    public enum Delivery {
        /** The server waits for the verdict. */
        ANSWERED,
        /** The server ignores the verdict, so the event is written down and handled later. */
        SPOOLED,
        /** The daemon's timer starts the event. */
        TIMED
    }

    private final Delivery delivery;
    private final List<String> parameters;
    private final String label = name().toLowerCase(Locale.ROOT);

    EventType(Delivery delivery, String... parameters) {
        this.delivery = delivery;
        this.parameters = List.of(parameters);
    }

    public static Optional<EventType> named(String name) {
        return Arrays.stream(values()).filter(type -> type.label.equals(name)).findFirst();
    }

    public Delivery delivery() {
        return delivery;
    }

    /** What hooks can read from the event, such as {@code job_o}. The first is what the event is about. */
    public List<String> parameters() {
        return parameters;
    }

    /** The value of {@code pbs.event().type}. */
    public int code() {
        return Constants.get(name());
    }

    /** The name that {@code qmgr} uses. */
    @Override
    public String toString() {
        return label;
    }
}
