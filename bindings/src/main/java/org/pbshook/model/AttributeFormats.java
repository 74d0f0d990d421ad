package org.pbshook.model;

import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Which texts PBS accepts for each type of attribute. Hooks and the commands apply the same checks. */
public final class AttributeFormats {
    public static final int MAX_JOB_NAME = 230;

    private static final String WORD = "[!-~&&[^#@,]]+";
    private static final Pattern AT_ITEM = Pattern.compile("\\s*(" + WORD + ")(?:@(" + WORD + "))?\\s*");
    private static final Pattern JOB_NAME = Pattern.compile("[A-Za-z0-9_+.-]{1," + MAX_JOB_NAME + "}");
    private static final Pattern NOT_IN_PROJECT = Pattern.compile("[/\\[\\]\";:|<>+,?*]");
    private static final Pattern HOLDS = Pattern.compile("n+|p+|[uos]+");
    private static final Pattern KEEP = Pattern.compile("[oed]*[oe][oed]*|[nd]*n[nd]*");
    private static final Pattern MAIL_POINTS = Pattern.compile("\\s*(?:n|[abe]|[abej]{2,})");
    private static final Pattern CHECKPOINT = Pattern.compile("[nscwu]|[cw]=[0-9]+");
    private static final Pattern RANGE = Pattern.compile("([0-9]{1,18})-([0-9]{1,18})(?::([0-9]{1,18}))?");
    private static final Pattern INTEGER = Pattern.compile("[-+]?0*[0-9]{1,9}");
    private static final Pattern PATH = Pattern.compile("\\s*+(?:[A-Za-z0-9.-]*+[:/][ -~]*|[ -~&&[^:]]+)");
    private static final Pattern STAGED_FILE =
            Pattern.compile("\\s*+[\\s!-~&&[^@]]+@[!-~&&[^@:]]+:\\s*+[\\s!-~&&[^@]]+");
    private static final Pattern UNESCAPED_COMMA = Pattern.compile("(?<!\\\\),");
    private static final Pattern DEPENDENCY = Pattern.compile("\\s*(?:(?:on|synccount)(?::[^:]++)++|"
            + "(?:(?:after|before)(?:ok|notok|any)?|syncwith|runone)"
            + "(?::[0-9]++(?:\\[])?(?:\\.(?:\\\\:|[^\\s:@])++)?(?:@(?:\\\\:|[^\\s:])++)?)++):?\\s*");
    private static final List<Set<String>> PLACE_CHOICES =
            List.of(Set.of("free", "pack", "scatter", "vscatter"), Set.of("excl", "exclhost", "shared"));

    private AttributeFormats() {}

    /** Whether the text has the form of the type. Types that PBS does not check accept anything. */
    public static boolean accepts(ValueType type, String text, ResourceTable resources) {
        return switch (type) {
            case NAME -> JOB_NAME.matcher(text).matches();
            case PROJECT -> !NOT_IN_PROJECT.matcher(text).find();
            case HOLD_TYPES -> HOLDS.matcher(text).matches();
            case JOIN_PATH -> Set.of("oe", "eo", "n").contains(text);
            case KEEP_FILES -> KEEP.matcher(text).matches();
            case MAIL_POINTS -> MAIL_POINTS.matcher(text).matches();
            case CHECKPOINT -> CHECKPOINT.matcher(text).matches();
            case SANDBOX -> Set.of("HOME", "O_WORKDIR", "PRIVATE").contains(text.toUpperCase(Locale.ROOT));
            case PATH -> PATH.matcher(text).matches();
            case PRIORITY -> isPriority(text);
            case RANGE -> isRange(text);
            case EMAIL_LIST, PBS_LIST, ACL -> isAtList(text, false, "");
            case USER_LIST, GROUP_LIST -> isAtList(text, true, "");
            case PATH_LIST -> isAtList(text, true, "/");
            case STAGING_LIST -> allMatch(STAGED_FILE, UNESCAPED_COMMA.split(text, -1));
            case DEPEND -> allMatch(DEPENDENCY, text.split(",", -1));
            case PLACE -> isPlace(text, resources);
            case SELECT -> parses(() -> Select.parse(text));
            case SIZE -> parses(() -> Size.parse(text));
            case DURATION -> parses(() -> Durations.parse(text));
            default -> true;
        };
    }

    private static boolean parses(Runnable parser) {
        try {
            parser.run();
            return true;
        } catch (IllegalArgumentException _) {
            return false;
        }
    }

    private static boolean allMatch(Pattern form, String[] items) {
        return List.of(items).stream().allMatch(item -> form.matcher(item).matches());
    }

    private static boolean isPriority(String text) {
        return INTEGER.matcher(text).matches() && Integer.parseInt(text) >= -1024 && Integer.parseInt(text) <= 1023;
    }

    private static boolean isRange(String text) {
        Matcher range = RANGE.matcher(text);
        return range.matches()
                && Long.parseLong(range.group(1)) < Long.parseLong(range.group(2))
                && (range.group(3) == null || Long.parseLong(range.group(3)) > 0);
    }

    /** A list of {@code name[@host]}. */
    private static boolean isAtList(String text, boolean oncePerHost, String namePrefix) {
        Set<String> hosts = new HashSet<>();
        for (String item : text.split(",", -1)) {
            Matcher at = AT_ITEM.matcher(item);
            if (!at.matches() || !at.group(1).startsWith(namePrefix) || (oncePerHost && !hosts.add(at.group(2)))) {
                return false;
            }
        }
        return true;
    }

    private static boolean isPlace(String text, ResourceTable resources) {
        Set<Set<String>> chosen = new HashSet<>();
        for (String part : text.split(":", -1)) {
            String written = part.stripLeading();
            String word = written.toLowerCase(Locale.ROOT);
            boolean valid = word.startsWith("group=")
                    ? resources
                            .findIgnoringCase(written.substring("group=".length()))
                            .filter(ResourceDef::isText)
                            .isPresent()
                    : PLACE_CHOICES.stream().anyMatch(choice -> choice.contains(word) && chosen.add(choice));
            if (!valid) {
                return false;
            }
        }
        return true;
    }
}
