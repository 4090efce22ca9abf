# For `promtool test rules`. Each case asks for every alert that is firing, so it also shows that
# the others are not.
rule_files: [../deploy/chart/monitoring/alerts.yaml]
evaluation_interval: 1m

tests:
  - name: a healthy installation is quiet
    interval: 1m
    input_series:
      - &up {series: 'wasmit_build_info{instance="a"}', values: 1x60}
      - {series: 'wasmit_reviews_total{phase="mutate", outcome="denied"}', values: 0+100x60}
      - {series: 'wasmit_review_duration_seconds_bucket{phase="mutate", le="0.25"}', values: 0+995x60}
      - {series: 'wasmit_review_duration_seconds_bucket{phase="mutate", le="1"}', values: 0+1000x60}
      - {series: 'wasmit_review_duration_seconds_bucket{phase="mutate", le="+Inf"}', values: 0+1000x60}
      - {series: 'wasmit_last_load_successful{source="policies"}', values: 1x20 0x4 1x40}
      - {series: 'wasmit_certificate_expiry_timestamp_seconds{instance="a"}', values: 2592000x60}
      - {series: 'wasmit_certificate_expiry_timestamp_seconds{instance="starting"}', values: 0x60}
      # A port scanner, one timeout, and one audit that was cut short.
      - {series: wasmit_tls_handshake_failures_total, values: 0+1x60}
      - {series: 'wasmit_policy_failures_total{policy="p", kind="timeout"}', values: 0x21 1x40}
      - {series: 'wasmit_audits_total{result="failed"}', values: 0x9 1x50}
      - {series: 'wasmit_audits_total{result="complete"}', values: 0x19 1x40}
    promql_expr_test:
      - expr: &firing count without (alertstate) (ALERTS{alertstate="firing"})
        eval_time: 25m
        exp_samples: []

  - name: no replica answers
    interval: 1m
    input_series:
      - {series: 'wasmit_build_info{instance="a"}', values: 1x5 stale}
      - {series: 'wasmit_build_info{instance="b"}', values: 1x15 stale}
    promql_expr_test:
      - {expr: *firing, eval_time: 15m, exp_samples: []}
      - expr: *firing
        eval_time: 19m
        exp_samples:
          - {labels: '{alertname="WasmitDown", severity="critical"}', value: 1}

  - name: only a failing policy that denies is critical
    interval: 1m
    input_series:
      - *up
      - {series: 'wasmit_policy_info{policy="strict", mode="enforce", failure_policy="Fail"}', values: 1x60}
      - {series: 'wasmit_policy_info{policy="lenient", mode="enforce", failure_policy="Ignore"}', values: 1x60}
      - {series: 'wasmit_policy_runs_total{policy="strict", outcome="failed"}', values: 0+5x60}
      - {series: 'wasmit_policy_runs_total{policy="strict", outcome="allowed"}', values: 0+5x60}
      - {series: 'wasmit_policy_runs_total{policy="lenient", outcome="failed"}', values: 0+5x60}
      - {series: 'wasmit_policy_failures_total{policy="strict", kind="trap"}', values: 0+5x60}
      - {series: 'wasmit_policy_failures_total{policy="lenient", kind="memory"}', values: 0+5x60}
    promql_expr_test:
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="WasmitPolicyBlocking", severity="critical", policy="strict"}', value: 1}
          - {labels: '{alertname="WasmitPolicyFailing", severity="warning", policy="strict", kind="trap"}', value: 1}
          - {labels: '{alertname="WasmitPolicyFailing", severity="warning", policy="lenient", kind="memory"}', value: 1}
    alert_rule_test:
      - alertname: WasmitPolicyBlocking
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, policy: strict}
            exp_annotations:
              summary: The policy strict is denying requests by failing.
              description: "To let them through: wasmit suspend strict --for 1h"

  - name: an overloaded replica
    interval: 1m
    input_series:
      - *up
      - {series: 'wasmit_refusals_total{reason="overloaded"}', values: 0+3x60}
      - {series: 'wasmit_review_duration_seconds_bucket{phase="mutate", le="0.25"}', values: 0+980x60}
      - {series: 'wasmit_review_duration_seconds_bucket{phase="mutate", le="1"}', values: 0+1000x60}
      - {series: 'wasmit_review_duration_seconds_bucket{phase="mutate", le="+Inf"}', values: 0+1000x60}
    promql_expr_test:
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="WasmitRefusingReviews", severity="critical", reason="overloaded"}', value: 1}
          - {labels: '{alertname="WasmitSlowReviews", severity="warning", phase="mutate"}', value: 1}

  - name: policies that need an author's attention
    interval: 1m
    input_series:
      - *up
      - {series: 'wasmit_policy_conflicts_total{winner="a", loser="b"}', values: 0+1x60}
      - {series: 'wasmit_policy_not_idempotent_total{policy="b"}', values: 0x5 1x55}
      - {series: 'wasmit_last_load_successful{source="policies", instance="a"}', values: 1x60}
      - {series: 'wasmit_last_load_successful{source="policies", instance="b"}', values: 0x60}
      - {series: 'wasmit_audits_total{result="incomplete"}', values: 0x5 1x55}
      - {series: 'wasmit_audits_total{result="complete"}', values: 0x60}
    promql_expr_test:
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="WasmitPoliciesConflict", severity="info", winner="a", loser="b"}', value: 1}
          - {labels: '{alertname="WasmitPolicyNotIdempotent", severity="warning", policy="b"}', value: 1}
          - {labels: '{alertname="WasmitChangeNotInForce", severity="warning", source="policies"}', value: 1}
          - {labels: '{alertname="WasmitAuditIncomplete", severity="warning"}', value: 1}

  - name: a certificate that is old and not trusted
    interval: 1m
    input_series:
      - *up
      - {series: wasmit_certificate_expiry_timestamp_seconds, values: 86400x60}
      - {series: wasmit_tls_handshake_failures_total, values: 0+10x60}
      - {series: 'wasmit_reviews_total{phase="mutate", outcome="allowed"}', values: 7x60}
    promql_expr_test:
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="WasmitCertificateExpiring", severity="critical"}', value: 1}
          - {labels: '{alertname="WasmitHandshakesFailing", severity="critical"}', value: 1}
