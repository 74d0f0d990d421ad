# The string_array resource that holds the tags.
resource: qlist

# Each tag named here is taken off every vnode that is not listed for it. Other tags are left alone.
tags:
  appA:
    always: node[1-10]
    non_prime: node[11-16]
  appB:
    prime: node[11-16]

# A job goes on a borrowed vnode only if its walltime ends before prime time. With false, any job may borrow.
finish_before_prime: true

# How long before prime time a borrowing job must end. The daemon can be down for this long without harm.
margin: "00:01:00"
