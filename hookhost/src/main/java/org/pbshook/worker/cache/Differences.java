package org.pbshook.worker.cache;

import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pbshook.model.PbsObject;
import org.pbshook.model.StateCodes;
import org.pbshook.model.ValueType;

/** Says how a cached object differs from the server's. */
final class Differences {
    private static final Pattern DECIMAL = Pattern.compile("-?[0-9]+(?:\\.[0-9]+)?(?:e[-+]?[0-9]{1,3})?");

    private Differences() {}

    /** Null stands for an object that does not exist. Empty if a hook could not tell the two apart. */
    static Optional<String> between(@Nullable PbsObject cached, @Nullable PbsObject actual) {
        if (cached == null || actual == null) {
            return Optional.of(cached == null ? "was missing" : "had gone");
        }
        List<String> keys = Stream.of(cached, actual)
                .flatMap(object -> object.attributes().keySet().stream())
                // No hook reads the cached dependencies.
                .filter(key -> !key.equals("depend") && !normalized(cached, key).equals(normalized(actual, key)))
                .distinct()
                .sorted()
                .toList();
        return keys.isEmpty() ? Optional.empty() : Optional.of("differed in " + String.join(", ", keys));
    }

    /** The forwarder and libpbs spell a resource's flag or number differently: 1 and True, 2.0 and 2. */
    private static Optional<String> normalized(PbsObject object, String key) {
        return object.get(key).map(text -> {
            String number = key.contains(".") ? StateCodes.toNumber(ValueType.PBS_BOOL, text) : text;
            return key.contains(".") && DECIMAL.matcher(number).matches()
                    ? new BigDecimal(number).stripTrailingZeros().toString()
                    : text;
        });
    }
}
