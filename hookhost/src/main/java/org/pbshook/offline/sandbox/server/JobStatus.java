package org.pbshook.offline.sandbox.server;

import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.pbshook.model.Constants;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.offline.sandbox.protocol.AttributeNames;
import org.pbshook.offline.sandbox.protocol.StoredValues;
import org.pbshook.offline.sandbox.protocol.XmlArguments;

/** A job as {@code qstat -f} shows it to a manager, or a reservation as {@code pbs_rstat -f} does. */
public final class JobStatus {
    private static final String ESTIMATED_START = "estimated.start_time";
    private static final Set<String> HIDDEN = Set.of(
            "hop_count",
            "node_set",
            "sample_starttime",
            "exec_host2",
            "job_kill_delay",
            "resv",
            "reserve_standing",
            "reserve_timezone");
    private static final Set<String> TIME_ATTRIBUTES = Set.of(
            "ctime",
            "mtime",
            "qtime",
            "etime",
            "stime",
            "obittime",
            ESTIMATED_START,
            AttributeNames.EXECUTION_TIME,
            "reserve_start",
            "reserve_end");
    private static final Map<String, Integer> JOB_ORDER = positions(ObjectKind.JOB);
    private static final Map<String, Integer> RESV_ORDER = positions(ObjectKind.RESV);
    /** The last second of the year 9999. */
    private static final long MAX_TIME = 253_402_300_799L;

    private JobStatus() {}

    public static Map<String, String> of(Server server, PbsObject object) {
        Map<String, Integer> order = object.kind() == ObjectKind.JOB ? JOB_ORDER : RESV_ORDER;
        boolean showsEligibleTime = server.settings().isTrue("eligible_time_enable");
        ZoneId zone = server.time().getZone();
        Map<String, String> shown = new LinkedHashMap<>();
        object.attributes().keySet().stream()
                .filter(key -> !HIDDEN.contains(key) && (showsEligibleTime || !"eligible_time".equals(key)))
                .map(key -> Map.entry(order.getOrDefault(AttributeNames.attribute(key), Integer.MAX_VALUE), key))
                .sorted(Map.Entry.comparingByKey())
                .map(Map.Entry::getValue)
                .forEach(key -> shown.put(
                        key, format(object.kind(), key, object.get(key).orElseThrow(), zone)));
        return shown;
    }

    private static String format(ObjectKind kind, String key, String value, ZoneId zone) {
        if (ESTIMATED_START.equals(key) && "0".equals(value)) {
            return "UNKNOWN";
        }
        if (TIME_ATTRIBUTES.contains(key)) {
            ZonedDateTime time = Instant.ofEpochSecond(Math.clamp(Long.parseLong(value), 0, MAX_TIME))
                    .atZone(zone);
            return kind == ObjectKind.JOB ? TimeFormats.FULL.format(time) : TimeFormats.PADDED.format(time);
        }
        return switch (key) {
            case "Submit_arguments" -> XmlArguments.decode(value);
            case "executable" -> "<jsdl-hpcpa:Executable>" + value + "</jsdl-hpcpa:Executable>";
            case "interactive" -> kind == ObjectKind.JOB ? StoredValues.booleanText(true) : value;

            case AttributeNames.COMMENT -> value.replace("\n", "\\n");
            case "reserve_state" ->
                Constants.named("RESV_STATE_")
                        .getOrDefault(Integer.valueOf(value), value)
                        .replace("_STATE", "");
            default -> value;
        };
    }

    private static Map<String, Integer> positions(ObjectKind kind) {
        Map<String, Integer> positions = new HashMap<>();
        kind.attributes().keySet().forEach(name -> positions.put(name, positions.size()));
        return positions;
    }
}
