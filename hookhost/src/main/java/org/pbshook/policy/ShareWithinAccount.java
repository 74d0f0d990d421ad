package org.pbshook.policy;

import java.util.List;

/** Shares by account, then by user inside it. */
final class ShareWithinAccount implements Policy {
    @Override
    public String name() {
        return "share_within_account";
    }

    @Override
    public String problem() {
        return "One user's jobs crowd out the other users of an account.";
    }

    @Override
    public List<String> markers() {
        return List.of("fairshare.share_accounts(");
    }
}
