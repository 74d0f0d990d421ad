package org.pbshook.model;

import java.math.BigDecimal;
import java.util.Map;

/**
 * A resource definition.
 *
 * @param type as {@code qmgr} names it: long, size, float, boolean, string or string_array
 * @param flags as {@code qmgr} prints them, such as {@code hn}
 * @param valueType what hooks read it as
 */
public record ResourceDef(String name, String type, String flags, ValueType valueType) {
    private static final Map<String, ValueType> VALUE_TYPES = Map.of(
            "long", ValueType.PBS_INT,
            "size", ValueType.SIZE,
            "float", ValueType.PBS_FLOAT,
            "boolean", ValueType.PBS_BOOL);

    /**
     * PBS picks a hook type by name before it looks at the definition, so a resource with one of these names has a
     * fixed type.
     */
    private static final Map<String, ValueType> TYPES_BY_NAME = Map.of(
            "project", ValueType.PROJECT,
            "license", ValueType.PBS_STR,
            "size", ValueType.SIZE,
            "range", ValueType.RANGE,
            "args", ValueType.ARGS,
            "sandbox", ValueType.SANDBOX,
            "interactive", ValueType.PBS_INT,
            "block", ValueType.PBS_INT,
            "queue", ValueType.QUEUE,
            "server", ValueType.SERVER);

    /** A resource that a site has defined. */
    public static ResourceDef custom(String name, String type, String flags) {
        ValueType byType = VALUE_TYPES.getOrDefault(type, ValueType.PBS_STR);
        return new ResourceDef(name, type, flags, TYPES_BY_NAME.getOrDefault(name, byType));
    }

    /** Whether the resource is requested inside chunks. */
    public boolean isHostLevel() {
        return flags.indexOf('h') >= 0;
    }

    /** A value of a numeric resource, with sizes in kilobytes. */
    public BigDecimal amount(String text) {
        return "size".equals(type) ? new BigDecimal(Size.parse(text).kilobytes()) : new BigDecimal(text);
    }

    public boolean isText() {
        return type.startsWith("string");
    }
}
