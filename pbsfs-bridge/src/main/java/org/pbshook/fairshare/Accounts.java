package org.pbshook.fairshare;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.pbshook.model.SafeText;

/**
 * Fairshare by account, then by user. An account that the administrator has declared becomes a group, with an entry
 * {@code account:user} for each of its users, and one more entry that keeps the account's earlier usage.
 */
public final class Accounts {
    /** The id of our entries, by which they are told from the administrator's. PBS only displays ids. */
    static final int MEMBER_ID = 999_999;

    private static final int MEMBER_SHARES = 10;
    private static final String PAST_SUFFIX = ":.past";
    private static final int DIGEST_LENGTH = 8;
    /** Leaves room for any user, as ":-" and a digest. */
    private static final int MAX_NAME_LENGTH = EntityNames.MAX_LENGTH - DIGEST_LENGTH - 2;

    /** Caches the accounts of the latest {@code resource_group}, since a hook asks at every submission. */
    private static volatile @Nullable Accounts cached;

    private final ResourceGroup group;
    private final Set<String> names = new HashSet<>();
    private final Set<String> splitAccounts = new HashSet<>();

    private Accounts(ResourceGroup group) {
        this.group = group;
        for (ResourceGroup.Declaration line : group.declarations()) {
            if (line.id() == MEMBER_ID && line.name().startsWith(line.parent() + ":")) {
                splitAccounts.add(line.parent());
            }
            if (line.id() != MEMBER_ID && !line.name().startsWith(line.parent() + ":")) {
                names.remove(line.parent());
                if (!line.name().contains(":")
                        && line.name().length() <= MAX_NAME_LENGTH
                        && EntityNames.isValid(line.name())) {
                    names.add(line.name());
                }
            }
        }
    }

    /** The entities that the administrator has declared and given no members, other than {@code account:user} ones. */
    public static Accounts of(ShareTree tree) {
        Accounts known = cached;
        if (known == null || known.group != tree.group()) {
            known = new Accounts(tree.group());
            cached = known;
        }
        return known;
    }

    /** @param only if present, limits the result to these accounts */
    public Set<String> declared(Optional<List<String>> only) {
        return only.map(wanted -> wanted.stream().filter(names::contains).collect(Collectors.toSet()))
                .orElse(Collections.unmodifiableSet(names));
    }

    /** The accounts that have entries. They stay shared until they are merged, whatever a hook asks for. */
    public Set<String> splitAccounts() {
        return Collections.unmodifiableSet(splitAccounts);
    }

    /** Whether a line of {@code resource_group} could declare an account of this name. */
    public static boolean isValidName(String name) {
        return name.length() <= MAX_NAME_LENGTH
                && name.matches("[A-Za-z0-9_.-]+")
                && !List.of("root", ResourceGroup.ROOT, ResourceGroup.UNKNOWN).contains(name);
    }

    public static String invalidAccountMessage(String name) {
        return "\"%s\" is not an account: resource_group must declare it, with no members of other names, in at most %d characters"
                .formatted(SafeText.oneLine(name), MAX_NAME_LENGTH);
    }

    /** The account that an {@code Account_Name} names, itself or by one of its entries. */
    public static String accountOf(String accountName) {
        return accountName.split(":", 2)[0];
    }

    /** The {@code Account_Name} for a user's job; empty if it asks for an entry that is not the user's own. */
    public static Optional<String> nameFor(String requested, String user) {
        String account = accountOf(requested);
        String own = memberName(account, user);
        return requested.equals(account) || requested.equals(own) ? Optional.of(own) : Optional.empty();
    }

    /** Whether an entity is declared under the account that its name starts with. */
    public static boolean isMember(ShareNode share) {
        return share.parent()
                .filter(parent -> parent.name().equals(accountOf(share.name())))
                .isPresent();
    }

    /** The lines that these accounts need, given their members, in order. */
    public static List<ResourceGroup.Declaration> entries(Set<String> accounts, Set<String> members) {
        return Stream.concat(accounts.stream().map(Accounts::pastUsageEntry), members.stream())
                .filter(name -> accounts.contains(accountOf(name)))
                .distinct()
                .sorted()
                .map(name -> new ResourceGroup.Declaration(
                        name,
                        MEMBER_ID,
                        accountOf(name),
                        name.equals(pastUsageEntry(accountOf(name))) ? 0 : MEMBER_SHARES))
                .toList();
    }

    /** Moves all of an entity's usage above the floor. */
    public static List<Adjustment> moveUsage(String from, String to, double usage, String who) {
        double amount = usage - UsageFile.FLOOR;
        return List.of(
                new Adjustment(Adjustment.newKey(), Adjustment.Kind.ADD, to, amount, who, "moved from " + from),
                new Adjustment(Adjustment.newKey(), Adjustment.Kind.SET, from, UsageFile.FLOOR, who, "moved to " + to));
    }

    /** A user whose name PBS could not keep gets one that ends in "-" and a digest of it. */
    public static String memberName(String account, String user) {
        String plain = account + ":" + user;
        if (EntityNames.isValid(plain) && user.matches("\\w[\\w.-]*")) {
            return plain;
        }
        String digest = UUID.nameUUIDFromBytes(user.getBytes(UTF_8)).toString().substring(0, DIGEST_LENGTH);
        String stem = account + ":" + user.replaceAll("\\W", "_");
        return stem.substring(0, Math.min(stem.length(), EntityNames.MAX_LENGTH - DIGEST_LENGTH - 1)) + "-" + digest;
    }

    /** The entry that keeps what an account used before it had members. */
    public static String pastUsageEntry(String account) {
        return account + PAST_SUFFIX;
    }

    /** Who pays for a job that started under an entity which may have become a group since. */
    public static String chargedEntity(ShareTree tree, String entity) {
        return tree.find(pastUsageEntry(entity)).isPresent() ? pastUsageEntry(entity) : entity;
    }
}
