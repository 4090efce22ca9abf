# Prometheus alerting rules for wasmit. Load this file with `rule_files`, or have the chart wrap it
# in a PrometheusRule. No rule depends on the name of the scrape job.
groups:
  - name: wasmit
    rules:
      - alert: WasmitDown
        expr: absent(wasmit_build_info)
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No wasmit replica is being scraped.
          description: If they are down, requests that an enforcing Fail policy covers are refused.

      - alert: WasmitPolicyFailing
        expr: sum by (policy, kind) (rate(wasmit_policy_failures_total[5m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The policy {{ $labels.policy }} keeps failing with {{ $labels.kind }}."
          description: The log has the cause. Under Ignore, requests are passing it unchecked.

      - alert: WasmitPolicyBlocking
        expr: |
          sum by (policy) (rate(wasmit_policy_runs_total{outcome="failed"}[5m]))
            / sum by (policy) (rate(wasmit_policy_runs_total[5m])) > 0.25
          and on (policy) wasmit_policy_info{mode="enforce", failure_policy="Fail"}
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "The policy {{ $labels.policy }} is denying requests by failing."
          description: "To let them through: wasmit suspend {{ $labels.policy }} --for 1h"

      - alert: WasmitRefusingReviews
        expr: sum by (reason) (rate(wasmit_refusals_total[5m])) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "Reviews are being denied unevaluated, as {{ $labels.reason }}."
          description: For overloaded and too_large, raise the memory limit.

      - alert: WasmitSlowReviews
        expr: |
          histogram_quantile(0.99,
            sum by (phase, le) (rate(wasmit_review_duration_seconds_bucket[5m]))) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "More than 1% of {{ $labels.phase }} reviews take over 250 ms."
          description: The dashboard shows which policy is slow. If all are, add CPU or replicas.

      - alert: WasmitPoliciesConflict
        expr: sum by (winner, loser) (increase(wasmit_policy_conflicts_total[1h])) > 0
        labels: {severity: info}
        annotations:
          summary: "The policy {{ $labels.loser }} is losing a field to {{ $labels.winner }}."
          description: The log names the field and both values.

      - alert: WasmitPolicyNotIdempotent
        expr: sum by (policy) (increase(wasmit_policy_not_idempotent_total[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: "The policy {{ $labels.policy }} changes its own output."
          description: Its repeated edits are dropped. wasmit check finds an object that shows it.

      - alert: WasmitChangeNotInForce
        expr: min by (source) (wasmit_last_load_successful) == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "A change to the {{ $labels.source }} has not taken effect."
          description: The last good version, if any, is in force. The log has the cause.

      - alert: WasmitCertificateExpiring
        # A replica that has yet to get a certificate reports 0.
        expr: min(wasmit_certificate_expiry_timestamp_seconds > 0) - time() < 7 * 86400
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: The webhook's certificate expires within a week.
          description: Once it does, the API server cannot call wasmit.

      - alert: WasmitHandshakesFailing
        expr: |
          sum(rate(wasmit_tls_handshake_failures_total[5m])) > 0
          unless sum(rate(wasmit_reviews_total[5m])) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: TLS handshakes are failing and no review gets through.
          description: Check that the webhook's caBundle signs the served certificate.

      - alert: WasmitAuditIncomplete
        expr: |
          sum(increase(wasmit_audits_total{result!="complete"}[6h])) > 0
          unless sum(increase(wasmit_audits_total{result="complete"}[6h])) > 0
        labels: {severity: warning}
        annotations:
          summary: No recent audit has covered every resource.
          description: The leader's log has the cause, and any RBAC rule to add.
