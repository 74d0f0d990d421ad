package org.pbshook.model;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** The types that hooks see, under the names that PBS gives them. */
public enum ValueType {
    STR(Family.TEXT),
    PBS_STR(Family.TEXT),
    PBS_INT(Family.INTEGER),
    JOB_STATE(Family.INTEGER),
    QUEUE_TYPE(Family.INTEGER),
    SERVER_STATE(Family.INTEGER),
    VNODE_STATE(Family.INTEGER),
    VNODE_SHARING(Family.INTEGER),
    VNODE_NTYPE(Family.INTEGER),
    PBS_FLOAT(Family.FLOAT),
    PBS_BOOL(Family.BOOLEAN),
    SIZE(Family.SIZE),
    DURATION(Family.DURATION),
    GENERIC_ATTR(Family.OPAQUE, "_generic_attr"),
    ACL(Family.OPAQUE),
    ARGS(Family.OPAQUE),
    CHECKPOINT(Family.OPAQUE),
    DEPEND(Family.OPAQUE),
    EMAIL_LIST(Family.OPAQUE),
    EXEC_HOST(Family.OPAQUE),
    EXEC_VNODE(Family.OPAQUE),
    GROUP_LIST(Family.OPAQUE),
    HOLD_TYPES(Family.OPAQUE),
    JOB_SORT_FORMULA(Family.OPAQUE),
    JOIN_PATH(Family.OPAQUE),
    KEEP_FILES(Family.OPAQUE),
    LICENSE_COUNT(Family.OPAQUE),
    MAIL_POINTS(Family.OPAQUE),
    NAME(Family.OPAQUE),
    NODE_GROUP_KEY(Family.OPAQUE),
    PATH(Family.OPAQUE),
    PATH_LIST(Family.OPAQUE),
    PBS_LIST(Family.OPAQUE),
    PLACE(Family.OPAQUE),
    PRIORITY(Family.OPAQUE),
    PROJECT(Family.OPAQUE),
    RANGE(Family.OPAQUE),
    ROUTE_DESTINATIONS(Family.OPAQUE),
    SANDBOX(Family.OPAQUE),
    SELECT(Family.OPAQUE),
    SOFTWARE(Family.OPAQUE),
    STAGING_LIST(Family.OPAQUE),
    STATE_COUNT(Family.OPAQUE),
    USER_LIST(Family.OPAQUE),
    VERSION(Family.OPAQUE),
    QUEUE(Family.LINK, "_queue"),
    SERVER(Family.LINK, "_server"),
    RESV(Family.LINK, "_resv"),
    VNODE(Family.LINK, "_vnode"),
    PBS_RESOURCE(Family.CONTAINER),
    PBS_ENV(Family.CONTAINER),
    LIST(Family.CONTAINER);

    /** How values of a type behave. In Python, an opaque value is neither a string nor a number. */
    public enum Family {
        TEXT,
        INTEGER,
        FLOAT,
        BOOLEAN,
        SIZE,
        DURATION,
        OPAQUE,
        LINK,
        CONTAINER
    }

    private static final Map<String, ValueType> BY_NAME = new HashMap<>();

    static {
        for (ValueType type : values()) {
            BY_NAME.put(type.scriptName, type);
        }
    }

    private final Family family;
    private final String scriptName;

    ValueType(Family family) {
        this.family = family;
        this.scriptName = name().toLowerCase(Locale.ROOT);
    }

    ValueType(Family family, String scriptName) {
        this.family = family;
        this.scriptName = scriptName;
    }

    public static Optional<ValueType> named(String scriptName) {
        return Optional.ofNullable(BY_NAME.get(scriptName));
    }

    public Family family() {
        return family;
    }

    public String scriptName() {
        return scriptName;
    }
}
