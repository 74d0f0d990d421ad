# Each queue, with the groups that may use it.
queues:
  gpu: [gpu-users]
