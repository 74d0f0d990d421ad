# hook: event=jobobit
"""A refund as a native hook makes it, for comparison only: it is not safe while the scheduler runs."""

import re
import subprocess

import pbs

job = pbs.event().job
pbsfs = pbs.pbs_conf["PBS_EXEC"] + "/sbin/pbsfs"
listing = subprocess.check_output([pbsfs, "-g", str(job.euser)], universal_newlines=True)
usage = int(re.findall(r"usage\t+: (\d+) ", listing)[0])
subprocess.check_call([pbsfs, "-s", str(job.euser), str(max(1, usage - 1))])
