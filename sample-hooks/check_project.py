# hook: event=queuejob,modifyjob,periodic order=15 freq=300 wake=load enabled=false config="{command: [text]}"
"""Refuses a project that the job's owner is not in. Only the periodic run asks the directory, so no request waits."""

import subprocess

import pbs
import pbshook


def read_members() -> dict[str, list[str]]:
    output = subprocess.check_output(pbshook.config()["command"], text=True, timeout=20)
    rows = [line.split(":") for line in output.splitlines() if ":" in line]
    if not rows:
        raise ValueError("the command listed no project")
    return {row[0].strip(): row[-1].replace(",", " ").split() for row in rows}


e = pbs.event()
if e.type == pbs.PERIODIC:
    pbshook.cached("members", 0, read_members)
elif (project := str(e.job.project or "")) not in ("", "_pbs_project_default"):
    owner = e.requestor if e.type == pbs.QUEUEJOB else str(e.job_o.Job_Owner).split("@")[0]
    members = pbshook.cached("members")
    if members is None:
        e.reject("The list of projects has not been read yet. Please try again shortly")
    if owner not in members.get(project, []):
        e.reject(f"{owner} is not a member of project {project}")
