package org.pbshook.model;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A {@code qmgr} directive and the server's reply. The numbers are {@link Constants}. */
public record ManagementRequest(
        int cmd,
        int objtype,
        String objname,
        long requestTime,
        int replyCode,
        int replyAuxcode,
        int replyChoice,
        @Nullable String replyText,
        List<Attribute> attribs) {
    /** One attribute that the directive names. */
    public record Attribute(
            String name,
            @Nullable String resource,
            @Nullable String value,
            int op,
            int flags,
            List<Attribute> sisters) {}

    /** As hooks print it: {@code MGR_CMD_SET:MGR_OBJ_QUEUE:workq}. */
    @Override
    public String toString() {
        return name("MGR_CMD_", cmd) + ":" + name("MGR_OBJ_", objtype) + ":" + objname;
    }

    private static String name(String prefix, int code) {
        return Constants.named(prefix).getOrDefault(code, Integer.toString(code));
    }
}
