package org.pbshook.shares;

import java.util.Optional;
import org.pbshook.model.Change;
import org.pbshook.model.PbsObject;

/** Makes the changes of a plan that writes only what differs. */
public final class NeededChanges {
    private NeededChanges() {}

    /** @param value empty to unset */
    public static Optional<Change> of(PbsObject object, String key, String value) {
        return object.get(key).orElse("").equals(value)
                ? Optional.empty()
                : Optional.of(new Change(
                        object.kind(), object.name(), key, object.get(key).orElse(null), value));
    }
}
