limit: 100

# Different limits for single users.
# users: {alice: 1000}
