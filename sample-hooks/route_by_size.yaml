# The first that fits counts.
routes:
  - {queue: workq, max_ncpus: 64}
  - {queue: large}
