# hook: event=runjob on_error=accept config=max_outstanding
"""Caps the cpu-hours that a user's running jobs still have ahead of them. A job over the cap waits in its queue."""

import pbs
import pbshook

refusal = pbshook.outstanding_refusal()
if refusal:
    pbs.event().reject(refusal)
