package org.pbshook.accounting;

import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntPredicate;
import org.pbshook.model.AttributeFormats;
import org.pbshook.model.JobId;
import org.pbshook.model.ResourceDef;
import org.pbshook.model.ResourceTable;
import org.pbshook.model.ValueType;

/**
 * One record: {@code 01/02/2027 07:05:12;Q;92.head;user=alice queue=workq}.
 *
 * @param time on the server's wall clock
 * @param fields the text by key, for the types that describe a job or alter one; otherwise empty
 */
public record AccountingRecord(LocalDateTime time, char type, String id, String text, Map<String, String> fields) {
    public static final char QUEUED = 'Q';
    public static final char STARTED = 'S';
    public static final char REQUEUED = 'R';
    public static final char ENDED = 'E';
    public static final char ALTERED = 'a';
    public static final char DELETED = 'D';
    public static final char ABORTED = 'A';
    public static final char MOVED = 'M';
    public static final char CHECKPOINTED = 'C';
    public static final char RESTARTED = 'T';
    public static final char SUSPENDED = 'z';
    public static final char RESUMED = 'r';

    /** Not one of PBS's types. It stands for a damaged record, in {@link GapFilledLogs}. */
    public static final char DAMAGED = '?';

    private static final String JOB_TYPES = "QSREaDAMCTzrPpuce" + DAMAGED;

    /** A 9 stands for any digit, and an X for any character. */
    private static final String PREFIX_FORMAT = "99/99/9999 99:99:99;X;";

    private static final List<String> NUMERIC_KEYS =
            List.of("ctime", "qtime", "etime", "start", "end", "session", "Exit_status", "run_count");
    private static final List<ResourceDef> VALIDATED_RESOURCES = List.of("walltime", "mem", "ncpus", "select").stream()
            .map(name -> ResourceTable.BUILT_IN.find(name).orElseThrow())
            .toList();
    private static final List<String> VALIDATED_KEYS = VALIDATED_RESOURCES.stream()
            .map(resource -> "Resource_List." + resource.name())
            .toList();
    /** Requests repeat, and looking a value up is several times quicker than validating it. */
    private static final Map<String, ResourceDef> VALID_VALUE_CACHE = new ConcurrentHashMap<>();

    private static final int MAX_CACHED_VALUES = 10_000;
    private static final int MAX_CACHED_LENGTH = 200;

    /** @throws IllegalArgumentException with the cause, if the line is not a record, or is a damaged one */
    public static AccountingRecord parse(String line) {
        return parse(line, _ -> true);
    }

    /** @param withFields the types whose fields are wanted. Other records have none, and are hardly checked. */
    static AccountingRecord parse(String line, IntPredicate withFields) {
        int end = hasRecordPrefix(line) ? line.indexOf(';', PREFIX_FORMAT.length()) : -1;
        if (end < 0) {
            throw new IllegalArgumentException("expected a record, as in 01/31/2027 17:30:00;Q;12.head;queue=workq");
        }
        LocalDateTime time;
        try {
            time = LocalDateTime.of(
                    100 * twoDigits(line, 6) + twoDigits(line, 8),
                    twoDigits(line, 0),
                    twoDigits(line, 3),
                    twoDigits(line, 11),
                    twoDigits(line, 14),
                    twoDigits(line, 17));
        } catch (DateTimeException _) {
            throw new IllegalArgumentException(
                    "invalid time \"%s\": expected MM/DD/YYYY HH:MM:SS".formatted(line.substring(0, 19)));
        }
        String id = line.substring(PREFIX_FORMAT.length(), end);
        String text = line.substring(end + 1);
        // A semicolon may belong to another record, which would go unnoticed.
        return withFields.test(typeOf(line)) || text.indexOf(';') >= 0
                ? of(time, typeOf(line), id, text)
                : new AccountingRecord(time, typeOf(line), id, text, Map.of());
    }

    private static int twoDigits(String line, int at) {
        return 10 * (line.charAt(at) - '0') + line.charAt(at + 1) - '0';
    }

    /** @throws IllegalArgumentException if the text does not suit the type */
    public static AccountingRecord of(LocalDateTime time, char type, String id, String text) {
        AccountingRecord record = new AccountingRecord(
                time, type, id, text, describesJob(type) || type == ALTERED ? RecordFields.parse(text) : Map.of());
        if (describesJob(type)) {
            record.validate();
        }
        return record;
    }

    /** Whether the line starts as a record does. */
    static boolean hasRecordPrefix(String line) {
        if (line.length() < PREFIX_FORMAT.length()) {
            return false;
        }
        for (int i = 0; i < PREFIX_FORMAT.length(); i++) {
            char wanted = PREFIX_FORMAT.charAt(i);
            char found = line.charAt(i);
            if (wanted == '9' ? found < '0' || found > '9' : wanted != 'X' && found != wanted) {
                return false;
            }
        }
        return true;
    }

    /** The record type of a line that {@linkplain #hasRecordPrefix has a head}. */
    static char typeOf(String line) {
        return line.charAt(PREFIX_FORMAT.length() - 2);
    }

    /** The job that a line names, even if the rest of the line is damaged. */
    static Optional<String> jobIdOf(String line) {
        int end = hasRecordPrefix(line) && namesJob(typeOf(line)) ? line.indexOf(';', PREFIX_FORMAT.length()) : -1;
        return end > PREFIX_FORMAT.length()
                ? Optional.of(line.substring(PREFIX_FORMAT.length(), end))
                : Optional.empty();
    }

    /** Whether the id of such a record is a job's. The other records are about reservations and licences. */
    public static boolean namesJob(char type) {
        return JOB_TYPES.indexOf(type) >= 0;
    }

    static boolean describesJob(char type) {
        return type == QUEUED || type == STARTED || endsRun(type);
    }

    public static boolean endsRun(char type) {
        return type == ENDED || type == REQUEUED;
    }

    /**
     * Whether the record says whose job it is and what the job asks for. Before PBS 20, a Q record names only the
     * queue.
     */
    public boolean hasRequest() {
        return describesJob(type) && fields.containsKey("user");
    }

    /** Empty text if the field is absent. */
    public String field(String key) {
        return Objects.requireNonNullElse(fields.get(key), "");
    }

    /** A time in seconds since the epoch. PBS writes 0 for a time that has not come. */
    public Optional<Long> epochSeconds(String key) {
        long seconds = RecordFields.number(fields, key);
        return seconds > 0 ? Optional.of(seconds) : Optional.empty();
    }

    public boolean isArray() {
        return id.indexOf('[') >= 0 && JobId.parse(id).isArray();
    }

    public boolean isSubjob() {
        return JobId.parse(id).isSubjob();
    }

    /** The id of a subjob's array. */
    public String arrayId() {
        return JobId.parse(id).array().toString();
    }

    /** The server that took the job; empty if the id does not say. */
    public String server() {
        return JobId.parse(id).server();
    }

    private void validate() {
        if (id.isEmpty() || field("queue").isEmpty() || (type != QUEUED && !hasRequest())) {
            String missing = id.isEmpty() ? "job" : field("queue").isEmpty() ? "queue" : "user";
            throw new IllegalArgumentException("the %s record names no %s".formatted(type, missing));
        }
        for (String key : NUMERIC_KEYS) {
            requireNumber(key);
        }
        for (int i = 0; i < VALIDATED_RESOURCES.size(); i++) {
            ResourceDef resource = VALIDATED_RESOURCES.get(i);
            String value = fields.get(VALIDATED_KEYS.get(i));
            if (resource.valueType() == ValueType.PBS_INT) {
                requireNumber(VALIDATED_KEYS.get(i));
            } else if (value != null && VALID_VALUE_CACHE.get(value) != resource) {
                if (!AttributeFormats.accepts(resource.valueType(), value, ResourceTable.BUILT_IN)) {
                    throw invalid(VALIDATED_KEYS.get(i));
                }
                if (VALID_VALUE_CACHE.size() < MAX_CACHED_VALUES && value.length() < MAX_CACHED_LENGTH) {
                    VALID_VALUE_CACHE.put(value, resource);
                }
            }
        }
    }

    private void requireNumber(String key) {
        try {
            RecordFields.number(fields, key);
        } catch (NumberFormatException _) {
            throw invalid(key);
        }
    }

    private IllegalArgumentException invalid(String key) {
        return new IllegalArgumentException("invalid %s \"%.60s\"".formatted(key, field(key)));
    }
}
