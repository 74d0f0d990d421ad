# The accounts to share among their users. If none is named, it is every account that resource_group declares.
accounts: []
