# The accounts to share among their users. An empty list means every account that resource_group declares.
accounts: []
