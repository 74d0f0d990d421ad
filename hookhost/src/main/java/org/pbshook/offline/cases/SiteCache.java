package org.pbshook.offline.cases;

import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.pbshook.fairshare.ResourceGroup;
import org.pbshook.files.SchedConfig;
import org.pbshook.model.Memo;
import org.pbshook.offline.snapshot.FairshareFiles;
import org.pbshook.offline.snapshot.SavedSite;
import org.pbshook.offline.snapshot.SiteFiles;

/** The sites that cases start from, each read once. */
final class SiteCache {
    private static final List<String> SETTINGS =
            List.of("fair_share", "fairshare_entity", "fairshare_usage_res", "unknown_shares");

    private final SavedSite defaultSite;
    private final Map<List<Path>, SavedSite> byPaths = new HashMap<>();

    /** @param defaultSite for cases that name no site */
    SiteCache(SavedSite defaultSite) {
        this.defaultSite = defaultSite;
    }

    SavedSite defaultSite() {
        return defaultSite;
    }

    /** The site after a line that {@linkplain Keyword#definesSite() shapes it}. */
    SavedSite after(SavedSite site, CaseLine line, Path base) throws IOException {
        return switch (line.keyword()) {
            case SCHED_CONFIG -> site.with(withSetting(site.fairshare(), line.textFrom(0)));
            case RESOURCE_GROUP -> site.with(withEntity(site.fairshare(), line.textFrom(0)));
            default -> read(line.words().stream().map(base::resolve).toList()).withProjects(site.projects());
        };
    }

    private SavedSite read(List<Path> paths) throws IOException {
        return Memo.get(byPaths, paths, () -> {
            SiteFiles files = new SiteFiles();
            for (Path path : paths) {
                files.add(path);
            }
            return files.toSite(Optional.empty());
        });
    }

    private static FairshareFiles withSetting(FairshareFiles files, String text) {
        SchedConfig config = SchedConfig.parse(text);
        if (SETTINGS.stream().allMatch(key -> config.all(key).isEmpty())) {
            throw new IllegalArgumentException(
                    "expected sched_config KEY: VALUE, with a key of " + String.join(", ", SETTINGS));
        }
        return files.withSetting(text);
    }

    private static FairshareFiles withEntity(FairshareFiles files, String text) {
        FairshareFiles more = files.withEntity(text);
        ResourceGroup group = ResourceGroup.parse(more.resourceGroup());
        if (group.declarations().size()
                <= ResourceGroup.parse(files.resourceGroup()).declarations().size()) {
            throw new IllegalArgumentException(
                    "expected resource_group NAME ID PARENT SHARES, with a new name, and root or an earlier one as its parent");
        }
        return more;
    }
}
