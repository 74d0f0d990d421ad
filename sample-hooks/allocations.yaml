# Where a job names its project: "project" for qsub -P, or "account" for qsub -A.
project_from: project

# Whether to refuse the jobs of projects that have never had a grant.
require_grant: false

# The cpu-hours that one unit of a resource costs for an hour. The unit of a size is a gigabyte.
rates:
  ncpus: 1
  # ngpus: 8
  # mem: 0.1

# What the cost is multiplied by in some queues.
# queue_rates: {express: 2, scavenger: 0}
