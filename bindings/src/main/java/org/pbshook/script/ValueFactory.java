package org.pbshook.script;

import static org.pbshook.script.ScriptError.Kind.ATTRIBUTE;
import static org.pbshook.script.ScriptError.Kind.BAD_ATTRIBUTE_TYPE;
import static org.pbshook.script.ScriptError.Kind.BAD_ATTRIBUTE_VALUE;
import static org.pbshook.script.ScriptError.Kind.BAD_RESOURCE_TYPE;
import static org.pbshook.script.ScriptError.Kind.BAD_RESOURCE_VALUE;
import static org.pbshook.script.ScriptError.Kind.TYPE;
import static org.pbshook.script.ScriptError.Kind.VALUE;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.pbshook.model.AttributeFormats;
import org.pbshook.model.Durations;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;
import org.pbshook.model.ResourceDef;
import org.pbshook.model.ResourceTable;
import org.pbshook.model.Size;
import org.pbshook.model.StateCodes;
import org.pbshook.model.ValueType;
import org.pbshook.model.ValueType.Family;

/** Builds values as PBS's constructors and assignments do. A value is the text that a hook would print for it. */
final class ValueFactory {
    /** Opaque types to which a plain string may be assigned. */
    private static final Set<ValueType> ACCEPT_STRINGS = Set.of(
            ValueType.NAME,
            ValueType.PROJECT,
            ValueType.PATH,
            ValueType.SANDBOX,
            ValueType.VERSION,
            ValueType.GENERIC_ATTR);

    private static final Pattern FLOAT = Pattern.compile(
            "\\s*[-+]?(?:(?:[0-9]+\\.?[0-9]*|\\.[0-9]+)(?:e[-+]?[0-9]+)?|nan|inf|infinity)", Pattern.CASE_INSENSITIVE);
    private static final int MAX_DIGITS = 400;

    private ValueFactory() {}

    /** What {@code pbs.TYPE(text)} gives. */
    static String construct(ValueType type, String text, ResourceTable resources) {
        if (text.indexOf('\0') >= 0) {
            throw VALUE.of("embedded null character");
        }
        String value = switch (type) {
            case PATH, PATH_LIST -> text.replace('\\', '/');
            case STAGING_LIST -> text.replace('\\', '/').replace("/,", "\\,");
            // Leading white space here makes pbs_server 23.06 crash.
            case MAIL_POINTS -> text.stripLeading();
            case SIZE -> size(text).toString();
            case PBS_BOOL -> StateCodes.parseBoolean(text).orElseThrow(() -> badFormat(type, "-1")) ? "1" : "0";
            case PBS_INT -> number(text).toBigInteger().toString();
            case PBS_FLOAT -> text.matches("-?[0-9]+") ? wholeFloatText(text) : floatText(text);
            case VNODE_STATE, VNODE_SHARING, VNODE_NTYPE -> vnodeCode(type, text);
            default -> text;
        };
        if (!AttributeFormats.accepts(type, value, resources)) {
            throw badFormat(type, text);
        }
        if (type == ValueType.EXEC_VNODE) {
            checkChunks(value, resources);
        }
        return value;
    }

    /** What an attribute or resource of this type holds after the assignment; empty if that unsets it. */
    static String assign(ValueType type, AssignedValue given, String name, boolean resource, ResourceTable resources) {
        if (given.isNone()) {
            return "";
        }
        if (given.is(type)) {
            return given.text();
        }
        if (!isAssignable(type, given)) {
            throw (resource ? BAD_RESOURCE_TYPE : BAD_ATTRIBUTE_TYPE)
                    .of("value for <%s> must be None or a %s, not a %s", name, type.scriptName(), given.type());
        }
        if (given.isOpaque() && type != ValueType.PRIORITY) {
            throw TYPE.of("a %s is made from a str, not from a %s", type.scriptName(), given.type());
        }
        if (given.text().isEmpty()) {
            return "";
        }
        return construct(type, type.family() == Family.INTEGER ? numberText(given) : given.text(), resources);
    }

    static Size size(String text) {
        try {
            return Size.parse(text);
        } catch (IllegalArgumentException _) {
            throw TYPE.of("%s: bad value for _size", text);
        }
    }

    static long seconds(String text) {
        try {
            return Durations.parse(text);
        } catch (IllegalArgumentException _) {
            throw badFormat(ValueType.DURATION, text);
        }
    }

    /**
     * The parts of an {@code exec_vnode}: each is a vnode's name, with its resources under {@code Resource_List}. Hooks
     * can pass any text, so unlike {@link org.pbshook.model.ExecVnode}, this takes a vnode's name from any field
     * without a value, and makes a part even of empty text.
     */
    static List<PbsObject> chunks(String execVnode) {
        List<PbsObject> chunks = new ArrayList<>();
        for (String chunk : execVnode.split("\\+", -1)) {
            String vnode = "";
            Map<String, String> resources = new LinkedHashMap<>();
            for (String part : chunk.replaceAll("^\\(+|\\)+$", "").split(":", -1)) {
                String[] sides = part.split("=", 2);
                if (sides.length == 1) {
                    vnode = part;
                } else {
                    resources.put("Resource_List." + sides[0], sides[1]);
                }
            }
            chunks.add(new PbsObject(ObjectKind.JOB, vnode, resources));
        }
        return chunks;
    }

    private static void checkChunks(String execVnode, ResourceTable resources) {
        for (PbsObject chunk : chunks(execVnode)) {
            chunk.entries("Resource_List").forEach((name, value) -> {
                ResourceDef resource = resources.find(name).orElseThrow(() -> undefinedResource(name));
                construct(resource.valueType(), value, resources);
            });
        }
    }

    static ScriptError undefinedResource(String name) {
        return ATTRIBUTE.of("'pbs_resource' object has no attribute '%s'", name);
    }

    private static boolean isAssignable(ValueType type, AssignedValue given) {
        if (given.isLiteral()) {
            return type.family() != Family.CONTAINER;
        }
        return switch (type.family()) {
            case TEXT -> given.isText();
            case INTEGER, FLOAT -> given.isNumber();
            case DURATION -> given.isInteger();
            case BOOLEAN -> given.isBool();
            case OPAQUE ->
                given.isOpaque()
                        || (given.isText() && ACCEPT_STRINGS.contains(type))
                        || (given.isInteger() && type == ValueType.PRIORITY);
            case SIZE, LINK, CONTAINER -> false;
        };
    }

    private static String numberText(AssignedValue given) {
        if (given.is(ValueType.DURATION)) {
            return Long.toString(seconds(given.text()));
        }
        return given.isBool() ? StateCodes.toNumber(ValueType.PBS_BOOL, given.text()) : given.text();
    }

    private static BigDecimal number(String text) {
        try {
            BigDecimal number = new BigDecimal(text.strip());
            if (Math.abs(number.scale()) <= MAX_DIGITS) {
                return number;
            }
        } catch (NumberFormatException _) {
            // Reported below.
        }
        throw VALUE.of("invalid number '%s'", text);
    }

    /** A whole number as Python prints it when it is a float. */
    private static String wholeFloatText(String digits) {
        String scientific =
                Double.toString(Double.parseDouble(digits)).replace(".0E", "E").replace("E", "e+");
        return Math.abs(Double.parseDouble(digits)) < 1e16 ? digits + ".0" : scientific;
    }

    private static String floatText(String text) {
        if (!FLOAT.matcher(text).matches()) {
            throw BAD_ATTRIBUTE_VALUE.of("input value %s not of the right format for ''", text);
        }
        return text.strip();
    }

    private static String vnodeCode(ValueType type, String text) {
        String code = number(text).toBigInteger().toString();
        String word = StateCodes.toWord(type, code);
        if (word.isEmpty() || word.equals(code)) {
            throw BAD_ATTRIBUTE_VALUE.of(
                    "invalid %s value '%s'", type.scriptName().replace('_', ' '), text);
        }
        return code;
    }

    /** PBS names the attribute whose check it borrows for the type; hooks pass this message on to users. */
    private static ScriptError badFormat(ValueType type, String text) {
        String checkedAs = switch (type) {
            case DURATION -> "walltime";
            case ACL -> "Authorized_Users";
            case EMAIL_LIST, PBS_LIST -> "Mail_Users";
            case NAME -> "Job_Name";
            case PATH -> "Output_Path";
            case PATH_LIST -> "Shell_Path_List";
            case PBS_BOOL -> "Rerunable";
            case RANGE -> "array_indices_submitted";
            case STAGING_LIST -> "stagein";
            default ->
                ObjectKind.JOB.attributes().keySet().stream()
                        .filter(type.scriptName()::equalsIgnoreCase)
                        .findFirst()
                        .orElse(type.scriptName());
        };
        boolean resource = type == ValueType.DURATION || type == ValueType.SELECT || type == ValueType.PLACE;
        return (resource ? BAD_RESOURCE_VALUE : BAD_ATTRIBUTE_VALUE)
                .of("input value %s not of the right format for '%s'", text, checkedAs);
    }
}
