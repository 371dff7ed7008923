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
      - alert: KubedeltaDanger
        expr: kubedelta_consequences{severity="danger"} > 0
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: "Applying the sources is dangerous by the rule {{ $labels.rule }}. The review page says how."
      - alert: KubedeltaLooseEnds
        expr: kubedelta_loose_ends > 0
        for: 1h
        labels:
          severity: info
        annotations:
          summary: "{{ $value }} loose ends of the type {{ $labels.type }} would outlast any apply."
      - alert: KubedeltaDegraded
        # This stays silent without --health.
        expr: kubedelta_health_objects{health="degraded"} > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value }} objects are degraded."
      - alert: KubedeltaStatusFinding
        # A finding has already outlasted the grace.
        expr: sum without (severity) (kubedelta_status_findings{severity="error"}) > 0
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value }} objects break the rule {{ $labels.rule }}."
      - alert: KubedeltaNotChecked
        # The base's role withholds Secrets on purpose.
        expr: >-
          kubedelta_diff_objects{action="unchecked"} > 0
          or kubedelta_diff_errors > 0
          or kubedelta_status_unchecked{reason!="forbidden-secrets"} > 0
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
        # A process with --webhook-only does not have this metric, so it cannot stand in for a watcher.
        # `on ()` keeps one outage from firing twice.
        expr: up{job="kubedelta"} == 0 or on () absent(kubedelta_cluster_stale)
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: kubedelta is not being scraped, so no other alert can fire.
  # These stay silent without --heal.
  - name: kubedelta-heal
    rules:
      - alert: KubedeltaHealContested
        # The gauge dips at each new try.
        expr: max_over_time(kubedelta_heal_held_objects{reason="contested"}[10m]) > 0
        labels:
          severity: warning
        annotations:
          summary: "Another writer keeps undoing the healing of {{ $value }} objects. The review page names it."
      - alert: KubedeltaHealHeld
        expr: kubedelta_heal_held_objects{reason!="contested"} > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "{{ $value }} objects are not being healed: {{ $labels.reason }}."
      - alert: KubedeltaHealPaused
        expr: kubedelta_heal_paused == 1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "Healing is paused ({{ $labels.reason }}). The review page says why."
      - alert: KubedeltaHealNoLeader
        expr: max by (job) (kubedelta_heal_leader) == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: No replica holds the Lease, so nothing is healed.
  # These stay silent without the webhook.
  - name: kubedelta-webhook
    rules:
      - alert: KubedeltaWebhookUnchecked
        expr: increase(kubedelta_webhook_reviews_total{outcome="unchecked"}[1h]) > 0
        labels:
          severity: warning
        annotations:
          summary: A CRD update was allowed without a check. The log says which, and why.
      - alert: KubedeltaWebhookPolicyStale
        expr: kubedelta_webhook_policy_stale == 1
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: The webhook's configuration or approvals are broken, so it uses the last good ones.
      - alert: KubedeltaWebhookCertificateExpiring
        expr: kubedelta_webhook_certificate_expiry_timestamp_seconds - time() < 14 * 86400
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: The webhook's certificate expires within 14 days. After that, CRD updates pass without a check.
