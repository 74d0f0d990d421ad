package org.pbshook.script;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.pbshook.model.Constants;
import org.pbshook.model.Select;
import org.pbshook.model.StateCodes;
import org.pbshook.model.ValueType;
import org.pbshook.model.Variables;

/**
 * Constants and values, for the bindings. Values cross as text, and types under their script names. Tables cross as one
 * string of lines and words, which is much quicker to start with than a call for each entry.
 */
public final class ValueApi {
    private final ScriptApi api;

    ValueApi(ScriptApi api) {
        this.api = api;
    }

    /** Lines of name and value. */
    public String constants() {
        return encodeTable(Constants.all());
    }

    public int constant(String name) {
        return Constants.get(name);
    }

    /** The errors that rules raise, separated by spaces. */
    public String errorNames() {
        return Arrays.stream(ScriptError.Kind.values())
                .map(kind -> kind.className)
                .collect(Collectors.joining(" "));
    }

    /** Lines of table name and the prefix of its constants. */
    public String reverseTables() {
        return encodeTable(Constants.REVERSE_TABLES);
    }

    /** Lines of type name and family. */
    public String types() {
        return Arrays.stream(ValueType.values())
                .map(type -> type.scriptName() + " " + type.family())
                .collect(Collectors.joining("\n"));
    }

    public String construct(String type, String text) {
        return api.guarded(
                () -> ValueFactory.construct(type(type), text, api.run().resources()));
    }

    public String size(String text) {
        return api.guarded(() -> ValueFactory.size(text).toString());
    }

    public int compareSizes(String left, String right) {
        return api.guarded(() -> ValueOperators.compare(ValueFactory.size(left), ValueFactory.size(right)));
    }

    public String addSizes(String left, String right, boolean subtract) {
        return api.guarded(() -> ValueOperators.add(ValueFactory.size(left), ValueFactory.size(right), subtract)
                .toString());
    }

    /** The bytes of a size as {@code pbs.to_bytes} counts them, in decimal digits. */
    public String toBytes(String size) {
        return api.guarded(() -> ValueOperators.bytes(ValueFactory.size(size)).toString());
    }

    /** The bytes of a size as the server counts them. */
    public double bytes(String size) {
        return api.guarded(() -> ValueFactory.size(size).bytes().doubleValue());
    }

    /** The kilobytes of a size, in decimal digits. */
    public String kilobytes(String size) {
        return api.guarded(() -> ValueFactory.size(size).kilobytes()).toString();
    }

    public long seconds(String duration) {
        return api.guarded(() -> ValueFactory.seconds(duration));
    }

    public String addHolds(String holds, String others, boolean subtract) {
        return construct(ValueType.HOLD_TYPES.scriptName(), ValueOperators.addHolds(holds, others, subtract));
    }

    /** @param increment a number or a percentage, for every chunk; null if the script gave neither */
    public String incrementChunks(String select, @Nullable String increment) {
        return api.guarded(() -> {
            if (increment == null) {
                throw ValueOperators.badIncrement();
            }
            // PBS takes an increment of zero for a missing one.
            return ValueOperators.incrementChunks(Select.parse(select), _ -> increment.equals("0") ? null : increment);
        });
    }

    /** @param increments by chunk index; null where there is none */
    public String incrementEachChunk(String select, List<@Nullable String> increments) {
        return api.guarded(() -> ValueOperators.incrementChunks(Select.parse(select), increments::get));
    }

    /** The parts of an {@code exec_vnode}. Each has the vnode's name, and its resources under {@code Resource_List}. */
    public List<HookObject> chunks(String execVnode) {
        return ValueFactory.chunks(execVnode).stream()
                .map(chunk -> new HookObject(chunk, HookObject.Access.UNTRACKED))
                .toList();
    }

    public String toWord(String type, String number) {
        return StateCodes.toWord(type(type), number);
    }

    public String toNumber(String type, String word) {
        return StateCodes.toNumber(type(type), word);
    }

    /** The names of the constants with this prefix that have a bit in common with the value, lowest first. */
    public List<String> flagNames(String prefix, int value) {
        Map<Integer, String> names = Constants.named(prefix);
        return names.keySet().stream()
                .filter(flag -> value == 0 ? flag == 0 : (flag & value) != 0)
                .sorted()
                .map(names::get)
                .toList();
    }

    /** The names and values of a {@code Variable_List}, alternating and each followed by NUL. */
    public String parseVariables(String list) {
        return encodePairs(Variables.parse(list));
    }

    /** Checks an assignment to a variable, and returns the value as PBS stores it. */
    public String checkVariable(String name, String value, boolean mayBeReserved) {
        if (!mayBeReserved && Variables.isReserved(name)) {
            throw api.raise(ScriptError.Kind.BAD_ATTRIBUTE_VALUE.of("env variable '%s' is readonly", name));
        }
        return Variables.escapeStrayBackslashes(value);
    }

    static String encodePairs(Map<String, String> entries) {
        StringBuilder text = new StringBuilder();
        entries.forEach(
                (name, value) -> text.append(name).append('\0').append(value).append('\0'));
        return text.toString();
    }

    static String encodeTable(Map<String, ?> rows) {
        return rows.entrySet().stream()
                .map(row -> row.getKey() + " " + row.getValue())
                .collect(Collectors.joining("\n"));
    }

    private static ValueType type(String scriptName) {
        return ValueType.named(scriptName).orElseThrow();
    }
}
