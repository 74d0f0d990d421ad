package org.pbshook.offline.sandbox.server;

import java.util.List;
import java.util.Optional;
import org.pbshook.files.CommaList;
import org.pbshook.offline.sandbox.protocol.Caller;
import org.pbshook.offline.sandbox.protocol.PbsError;
import org.pbshook.offline.sandbox.protocol.TextParts;
import org.pbshook.offline.sandbox.site.AccessLists;
import org.pbshook.offline.sandbox.site.Site;

/** Decides which user and group a job or reservation runs as. */
final class JobIdentity {
    private JobIdentity() {}

    /** Nobody is trusted to run as another user, which on a real server takes an {@code .rhosts} entry. */
    static void assign(Site site, Job job, PbsError badUser, PbsError badGroup) {
        Caller owner = job.owner();
        boolean asOwner = !job.has("User_List")
                || forThisHost(site, job.text("User_List")).equals(Optional.of(owner.user()));
        if (!asOwner
                || (owner.isRoot()
                        && !AccessLists.admitsUser(site.server().text("acl_roots"), owner.user(), owner.host()))) {
            throw badUser.refusal();
        }
        String group = forThisHost(site, job.text("group_list")).orElse(owner.primaryGroup());
        if (!owner.groups().isEmpty() && !owner.groups().contains(group)) {
            throw badGroup.refusal();
        }
        job.set("euser", owner.user());
        job.set("egroup", group);
    }

    /** Every group of the job's owner, as far as they are known. */
    static List<String> groups(Job job) {
        Caller owner = job.owner();
        return owner.groups().isEmpty() ? List.of(owner.primaryGroup(), job.text("egroup")) : owner.groups();
    }

    /** From {@code name[@host],...}: the name for this server, or else the one without a host. */
    private static Optional<String> forThisHost(Site site, String list) {
        List<String> items = CommaList.split(list);
        return items.stream()
                .filter(item -> site.isServerName(TextParts.after(item, '@')))
                .findFirst()
                .or(() -> items.stream().filter(item -> !item.contains("@")).findFirst())
                .map(item -> TextParts.before(item, '@'));
    }
}
