# A job goes to the first queue that takes its number of cpus.
routes:
  - {queue: workq, max_ncpus: 64}
  - {queue: large}
