# hook: event=queuejob,modifyjob order=10
"""Refuses a job that names no project, and a qalter that takes the project away."""

import pbs

e = pbs.event()
project = e.job.project
# A qalter holds only what it changes.
if (project is None and e.type == pbs.QUEUEJOB) or str(project) in ("", "_pbs_project_default"):
    e.reject("Name a project, such as -P climate")
