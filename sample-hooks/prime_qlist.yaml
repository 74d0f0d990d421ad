# The string_array resource that holds the tags.
resource: qlist

# Each tag named here is taken off every vnode that is not listed for it. Other tags are left alone.
tags:
  appA:
    always: node[1-10]
    non_prime: node[11-16]
  appB:
    prime: node[11-16]

# With true, a job starts on a borrowed vnode only if its walltime ends before prime time. Arrays are exempt.
finish_before_prime: false

# How long before prime time the borrowed vnodes stop taking any job.
drain: "00:00:00"
