# hook: event=queuejob,modifyjob,periodic order=900 freq=10 wake=load enabled=false config="{accounts?: [text]}"
"""Shares by account, then by user inside it: a job of alice's with -A physics is charged to physics:alice."""

import pbs
import pbshook
from pbshook import fairshare

e = pbs.event()
accounts = (pbshook.config() or {}).get("accounts")
if e.type == pbs.PERIODIC:
    fairshare.share_accounts(accounts)
elif e.job.Account_Name:
    user = e.requestor if e.type == pbs.QUEUEJOB else str(e.job_o.Job_Owner).rsplit("@", 1)[0]
    name = fairshare.account_name(e.job.Account_Name, user, accounts)
    if name is None:
        e.reject(f"{e.job.Account_Name} is not {user}'s to charge. Name just the account, as in -A physics")
    e.job.Account_Name = name
