package org.pbshook.testing;

import java.util.Optional;
import org.pbshook.model.Cluster;
import org.pbshook.model.ObjectKind;
import org.pbshook.model.PbsObject;

/** A fake cluster that finds an object by searching its list. */
public interface ListedCluster extends Cluster {
    @Override
    default Optional<PbsObject> find(ObjectKind kind, String name) {
        return list(kind, "").stream()
                .filter(object -> kind == ObjectKind.SERVER || object.name().equals(name))
                .findFirst();
    }
}
