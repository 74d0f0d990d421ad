package org.pbshook.published;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.pbshook.model.EntityLimits;
import org.pbshook.model.PbsObject;

/**
 * A limit on running jobs, as one of the scheduler's messages names it.
 *
 * @param onQueue false for a limit of the server
 * @param name the user, group or project, if the message names it
 * @param resource empty for a limit on the number of jobs
 */
public record RunLimit(boolean onQueue, Holder holder, Optional<String> name, Optional<String> resource) {
    /** The scheduler words each limit in one way in a job's comment, and often in another in its log. */
    private static final List<Pattern> MESSAGES = Stream.of(
                    "(?<holder>User|Group|Project) has reached (?:server|(?<queue>queue) \\S+) running (?:job )?limit\\.",
                    "(?:Server|(?<queue>Queue) \\S+) per-(?<holder>user|group|project) (?:job )?limit reached"
                            + "(?: on resource (?<resource>\\S+))?",
                    "(?:Server|(?<queue>Queue) \\S+) job limit (?:has been reached\\.|reached)"
                            + "(?: for (?<holder>user|group|project) (?<name>.+))?",
                    "would exceed (?:overall|(?<holder>user|group|project) (?<name>.+)'s) limit on resource"
                            + " (?<resource>\\S+) in (?:complex|(?<queue>queue) \\S+)")
            .map(message -> Pattern.compile("(?:Not Running: |Can Never Run: )" + message))
            .toList();

    /** Whose jobs a limit counts. */
    public enum Holder {
        USER("euser"),
        GROUP("egroup"),
        PROJECT("project"),
        OVERALL("");

        private final String attribute;

        Holder(String attribute) {
            this.attribute = attribute;
        }

        public String word() {
            return name().toLowerCase(Locale.ROOT);
        }

        /** As in a limit's value, such as {@code u:alice}. */
        public String entity(String name) {
            return word().charAt(0) + ":" + (this == OVERALL ? "PBS_ALL" : name);
        }

        public String entityOf(PbsObject job) {
            return entity(job.get(attribute).orElse(""));
        }
    }

    /** A limit as {@code qmgr} has it. */
    public record Setting(String attribute, String value) {}

    public static Optional<RunLimit> namedIn(String comment) {
        return MESSAGES.stream()
                .map(message -> message.matcher(comment))
                .filter(Matcher::matches)
                .findFirst()
                .map(found -> new RunLimit(
                        part(found, "queue").isPresent(),
                        Holder.valueOf(part(found, "holder").orElse("overall").toUpperCase(Locale.ROOT)),
                        part(found, "name"),
                        part(found, "resource")));
    }

    /** Finds the limit among a server's or a queue's attributes, in the new style or the old. */
    public Optional<Setting> settingIn(PbsObject owner, String entity) {
        String suffix = resource.map(each -> "." + each).orElse("");
        String current = resource.isEmpty() ? "max_run" : "max_run_res" + suffix;
        String old = holder == Holder.OVERALL
                ? "max_running"
                : "max_" + holder.word() + (resource.isEmpty() ? "_run" : "_res") + suffix;
        Map<String, String> limits = EntityLimits.parse(owner.get(current).orElse(""));
        return Optional.ofNullable(limits.getOrDefault(entity, limits.get(holder.entity(EntityLimits.EVERYONE))))
                .map(value -> new Setting(current, value))
                .or(() -> owner.get(old).map(value -> new Setting(old, value)));
    }

    private static Optional<String> part(Matcher found, String name) {
        return found.namedGroups().containsKey(name) ? Optional.ofNullable(found.group(name)) : Optional.empty();
    }
}
