cpu_hours: 600

# Different caps for single users.
# users: {alice: 2400}

# A job without a walltime always counts as having this much time left.
assumed_walltime: "24:00:00"
