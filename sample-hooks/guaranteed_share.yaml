# Each user is guaranteed these amounts.
share: fixed
amounts: {ncpus: 32, mem: 32gb}

# Or the cluster, divided by the number of active users:
# share: equal
# resources: [ncpus]

# Or each Unix group's paid percentage of it:
# share: groups
# groups: {physics: 60, chemistry: 40}
