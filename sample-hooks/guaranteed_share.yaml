# Each user is guaranteed these amounts.
share: fixed
amounts: {ncpus: 32, mem: 32gb}

# Or divide the cluster equally among the users who have work:
# share: equal
# resources: [ncpus]

# Or guarantee each Unix group a percentage of the cluster:
# share: groups
# groups: {physics: 60, chemistry: 40}
