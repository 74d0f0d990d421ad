# What a run costs in each queue, as a multiple of the usage formula: {gpu: 4, debug: 0}. Other queues cost 1.
weights: {}
