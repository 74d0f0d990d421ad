# Everything here is optional. Without it, tiers and defaults come from the vnodes' memory.

# mem_per_cpu: 2gb
# tiers:
#   small: {up_to: 96gb}
#   medium: {up_to: 384gb, mem_per_cpu: 6gb}
#   large: {}
# queues:
#   debug: {mem: 1gb}
#   bigmem: {tier: large}
# pin: memtier
