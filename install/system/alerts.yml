# Example alert rules for Prometheus. They expect a scrape job named pbshook: see docs/operations/monitoring.md.
groups:
  - name: pbshook
    rules:
      - alert: PbshookDown
        expr: up{job="pbshook"} == 0
        for: 1m
        labels: { severity: critical }
        annotations:
          summary: The daemon is not answering, so requests get their hooks' on_error.

      - alert: PbshookPassedBy
        expr: pbshook_serving == 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: The forwarder is missing, switched off or from another version. See pbshook status.

      - alert: PbshookHookFailing
        expr: sum by (instance, hook) (increase(pbshook_hook_errors_total{mode="enforce"}[10m])) > 0
        labels: { severity: warning }
        annotations:
          summary: Hook {{ $labels.hook }} has failed. See pbshook log --hook {{ $labels.hook }} --verdict failed.

      - alert: PbshookRefusingMostJobs
        expr: |
          sum by (instance) (increase(pbshook_events_total{event="queuejob", verdict="rejected"}[15m]))
            > 0.9 * sum by (instance) (increase(pbshook_events_total{event="queuejob"}[15m]))
          and sum by (instance) (increase(pbshook_events_total{event="queuejob"}[15m])) > 20
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Nine submissions in ten are refused. See pbshook log --verdict rejected.

      - alert: PbshookHookSlow
        expr: |
          histogram_quantile(0.99, sum by (instance, hook, le) (rate(pbshook_hook_duration_seconds_bucket{
            event=~"queuejob|postqueuejob|modifyjob|movejob|runjob|resvsub|modifyresv"}[10m]))) > 0.5
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Hook {{ $labels.hook }} keeps the whole server waiting for over half a second.

      - alert: PbshookBacklog
        expr: min_over_time(pbshook_backlog_events[15m]) > 100
        labels: { severity: warning }
        annotations:
          summary: Job ends and other spooled events are piling up.

      - alert: PbshookFairshareStuck
        expr: pbshook_fairshare_pending_age_seconds > 1800
        labels: { severity: warning }
        annotations:
          summary: Changes of usage have not reached scheduler {{ $labels.scheduler }} for half an hour.

      - alert: PbshookWorkersLost
        expr: increase(pbshook_worker_restarts_total[30m]) > 2
        labels: { severity: warning }
        annotations:
          summary: Some hook keeps taking its worker down. See pbshook log --verdict failed.

      - alert: PbshookProblems
        expr: pbshook_problems > 0 or pbshook_scrape_errors > 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: pbshook status exits with 4, and names the problem and its cure.

      - alert: PbshookCacheRepairs
        expr: increase(pbshook_cache_repairs_total[1h]) > 10
        labels: { severity: warning }
        annotations:
          summary: Hooks may have read outdated values. The daemon's log names the objects and attributes.

      - alert: PbshookDecisionsLost
        expr: increase(pbshook_decisions_unrecorded_total[15m]) > 0
        labels: { severity: warning }
        annotations:
          summary: Decisions are not being recorded. The disk of PBS_HOME may be nearly full.
