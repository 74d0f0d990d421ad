cpu_hours: 600

# Caps that replace the one above.
# users: {alice: 2400}

# What a job without a walltime always has ahead of it.
assumed_walltime: "24:00:00"
