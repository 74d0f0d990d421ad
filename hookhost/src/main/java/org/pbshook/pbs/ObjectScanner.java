package org.pbshook.pbs;

import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;

/** Lists objects of the running server, one at a time. */
public interface ObjectScanner {
    /** @param names null for all */
    void scan(ObjectKind kind, @Nullable List<String> names, List<String> attributes, Consumer<PbsObject> each);

    /** Every unfinished job but the subjobs, with only its {@code queue_rank}. */
    void scanRanks(Consumer<PbsObject> each);
}
