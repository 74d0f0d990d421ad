# hook: event=queuejob
import pbs
import rules

pbs.event().reject(str(rules.LIMIT))
