package org.pbshook.usage;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.pbshook.accounting.LoggedRun;
import org.pbshook.fairshare.Accounts;

/** Something by which runs are grouped. */
public record Grouping(String name, Function<LoggedRun, String> valueOf) {
    /** A run can be in several months, so {@link UsageReport} supplies this value itself. */
    public static final Grouping MONTH = new Grouping("month", _ -> "");

    public static final List<Grouping> ALL = List.of(
            byField("project"),
            byField("user"),
            byField("group"),
            new Grouping("account", Grouping::account),
            byField("queue"),
            MONTH);

    public static Optional<Grouping> named(String name) {
        return ALL.stream()
                .filter(each -> each.name().equalsIgnoreCase(name.strip()))
                .findFirst();
    }

    private static Grouping byField(String key) {
        return new Grouping(key, run -> run.record().field(key));
    }

    /** The policy {@code share_within_account} adds the user's name to a job's account. */
    private static String account(LoggedRun run) {
        String logged = run.record().field("account");
        String account = logged.indexOf(':') < 0 ? logged : Accounts.accountOf(logged);
        return account.equals(logged)
                        || logged.equals(
                                Accounts.memberName(account, run.record().field("user")))
                ? account
                : logged;
    }
}
