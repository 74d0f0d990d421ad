# hook: event=queuejob,runjob order=4 on_error=accept
"""Refuses padded requests, which must not get past it, and the subjobs of an array that is to wait."""

import os

import pbs
from pbshook import config

event = pbs.event()
name = str(event.job.Job_Name)
if name == "refuse-padded" or (event.type == pbs.RUNJOB and name == "wait" and os.path.exists(config()["refusing"])):
    event.reject("refused by policy")
