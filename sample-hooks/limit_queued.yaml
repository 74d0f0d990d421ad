limit: 100

# Limits that replace the one above.
# users: {alice: 1000}
