package org.pbshook.worker.cache;

import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.pbshook.model.PbsObject;
import org.pbshook.model.StateCodes;
import org.pbshook.model.ValueType;
import org.pbshook.model.Variables;

/** Says how two versions of an object differ, in the attributes that both include. */
final class Differences {
    private static final Pattern DECIMAL = Pattern.compile("-?[0-9]+(?:\\.[0-9]+)?(?:e[-+]?[0-9]{1,3})?");

    private Differences() {}

    /** Empty if a hook could not tell the two apart. */
    static List<String> keys(PbsObject cached, PbsObject actual) {
        if (cached.equals(actual)) {
            return List.of();
        }
        return Stream.of(cached, actual)
                .flatMap(object -> object.attributes().keySet().stream())
                .filter(key -> !cached.get(key).equals(actual.get(key))
                        && isComparable(cached, actual, key)
                        && !normalized(cached, key).equals(normalized(actual, key)))
                .distinct()
                .sorted()
                .toList();
    }

    /** A value from a status request that is not included still rules out every value that would have been. */
    private static boolean isComparable(PbsObject cached, PbsObject actual, String key) {
        String attribute = Versions.attributeOf(key);
        return Versions.includes(cached, attribute)
                && (Versions.includes(actual, attribute)
                        || (actual.get(key).isPresent() && CachedAttributes.isShownByStatus(cached, attribute)));
    }

    /** The forwarder and libpbs spell a resource's flag or number differently: 1 and True, 2.0 and 2. */
    private static Optional<String> normalized(PbsObject object, String key) {
        boolean isResource = key.contains(".") && !key.startsWith(Variables.ATTRIBUTE);
        return object.get(key).map(text -> {
            String number = isResource ? StateCodes.toNumber(ValueType.PBS_BOOL, text) : text;
            return isResource && DECIMAL.matcher(number).matches()
                    ? new BigDecimal(number).stripTrailingZeros().toString()
                    : text;
        });
    }
}
