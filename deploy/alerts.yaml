# Example rules for Prometheus' `rule_files`, or for the `spec` of a PrometheusRule.
# They take `kubedelta` for the name of the job that scrapes `kubedelta serve`.
groups:
  - name: kubedelta
    rules:
      - alert: KubedeltaDrift
        expr: sum without (action) (kubedelta_diff_objects{action=~"create|update|recreate|delete"}) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value }} objects of the source {{ $labels.source }} differ from the cluster."
      - alert: KubedeltaRejected
        expr: kubedelta_diff_objects{action="rejected"} > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "The API server would refuse {{ $value }} objects of the source {{ $labels.source }}."
      - alert: KubedeltaStatusFinding
        # A finding has already outlasted the grace.
        expr: sum without (severity) (kubedelta_status_findings{severity="error"}) > 0
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value }} objects break the rule {{ $labels.rule }}."
      - alert: KubedeltaNotChecked
        expr: kubedelta_diff_objects{action="unchecked"} > 0 or kubedelta_status_unchecked > 0
        for: 30m
        labels:
          severity: info
        annotations:
          summary: Something could not be checked. The review page says what, and why.
      - alert: KubedeltaSourceStale
        expr: kubedelta_source_stale == 1
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "The source {{ $labels.source }} cannot be fetched or read, so its newest state is not compared."
      - alert: KubedeltaClusterStale
        expr: kubedelta_cluster_stale == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The watches are out of date, so the other alerts may be too.
      - alert: KubedeltaDown
        expr: up{job="kubedelta"} == 0 or absent(kubedelta_build_info)
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: kubedelta is not being scraped, so no other alert can fire.
