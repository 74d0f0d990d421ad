package org.pbshook.pbs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.pbshook.files.PbsConf;
import org.pbshook.files.ResourceDefFile;
import org.pbshook.model.ResourceDef;
import org.pbshook.model.ResourceTable;
import org.pbshook.model.ServerFacts;
import org.pbshook.model.ValueType;

/** The live server's facts, kept current without asking it, since it may be down or waiting for us. */
public final class LiveFacts {
    private final PbsConf conf;
    private final String host;
    private final Path resourceDefFile;
    private Map<String, String> reportedTypes = Map.of();
    private List<ResourceDef> custom = List.of();
    private volatile ServerFacts facts;

    public LiveFacts(PbsConf conf) throws IOException {
        this.conf = conf;
        this.host =
                Files.readString(Path.of("/proc/sys/kernel/hostname")).strip().split("\\.")[0];
        this.resourceDefFile = ResourceDefFile.in(conf);
        reread();
        facts = build();
    }

    public ServerFacts get() {
        return facts;
    }

    /**
     * Adopts the resource types that the forwarder reports. They include the built-in resources of PBS releases that we
     * do not know.
     *
     * @param resourceTypes hook types by resource
     */
    public synchronized void updateResourceTypes(Map<String, String> resourceTypes) {
        boolean changed = !reportedTypes.equals(resourceTypes);
        reportedTypes = resourceTypes;
        if (reread() || changed) {
            facts = build();
        }
    }

    /** Looks at the site's resource definitions again. */
    public synchronized void refresh() {
        if (reread()) {
            reportedTypes = Map.of();
            facts = build();
        }
    }

    private boolean reread() {
        try {
            List<ResourceDef> before = custom;
            custom = ResourceDefFile.read(resourceDefFile);
            return !custom.equals(before);
        } catch (IOException _) {
            return false;
        }
    }

    private ServerFacts build() {
        ResourceTable known = ResourceTable.BUILT_IN.with(custom);
        List<ResourceDef> listed = new ArrayList<>();
        reportedTypes.forEach((name, typeName) -> {
            ValueType type = ValueType.named(typeName).orElse(ValueType.PBS_STR);
            ResourceDef defined = known.find(name).orElse(ResourceDef.custom(name, "string", ""));
            listed.add(new ResourceDef(name, defined.type(), defined.flags(), type));
        });
        return new ServerFacts(conf.forHooks(), host, listed.isEmpty() ? known : new ResourceTable(listed));
    }
}
