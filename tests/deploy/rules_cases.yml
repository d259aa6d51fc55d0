# promtool test rules tests/deploy/rules_cases.yml
# A sample a minute. A check with no exp_alerts says that the rule is silent.
rule_files: [../../deploy/prometheus/rules.yml]
evaluation_interval: 1m

tests:
  - name: a worker that stays down, and one that only restarts
    interval: 1m
    input_series:
      - { series: 'up{job="cleaner", instance="a"}', values: 1 1 0x8 }
      - { series: 'up{job="cleaner", instance="b"}', values: 1x4 0 1x4 }
      - { series: 'up{job="something-else", instance="c"}', values: 0x10 }
    alert_rule_test:
      - { eval_time: 3m, alertname: DenyutServiceDown }
      - eval_time: 5m
        alertname: DenyutServiceDown
        exp_alerts:
          - exp_labels: { severity: critical, job: cleaner, instance: a }
            exp_annotations: { summary: The cleaner at a does not answer. }

  - name: one of two cleaners leaves, and so does the only classifier
    interval: 1m
    input_series:
      - { series: 'up{job="scraper"}', values: 1x10 }
      - { series: 'up{job="cleaner", instance="a"}', values: 1x10 }
      - { series: 'up{job="cleaner", instance="b"}', values: 1 stale }
      - { series: 'up{job="classifier"}', values: 1x4 stale }
      - { series: 'up{job="aggregator"}', values: 1x10 }
      - { series: 'up{job="archiver"}', values: 1x10 }
    alert_rule_test:
      - { eval_time: 6m, alertname: DenyutServiceAbsent }
      - eval_time: 8m
        alertname: DenyutServiceAbsent
        exp_alerts:
          - exp_labels: { severity: critical, job: classifier }
            exp_annotations: { summary: No classifier is running. }

  - name: a crash loop, and one restart of each of three replicas
    interval: 1m
    input_series:
      - { series: 'process_start_time_seconds{job="archiver"}', values: 0+60x5 300x60 }
      - { series: 'process_start_time_seconds{job="cleaner", instance="a"}', values: 0 60x60 }
      - { series: 'process_start_time_seconds{job="cleaner", instance="b"}', values: 0 60x60 }
      - { series: 'process_start_time_seconds{job="cleaner", instance="c"}', values: 0 60x60 }
    alert_rule_test:
      - eval_time: 5m
        alertname: DenyutServiceRestarting
        exp_alerts:
          - exp_labels: { severity: critical, job: archiver }
            exp_annotations: { summary: The archiver keeps restarting. }
      - { eval_time: 40m, alertname: DenyutServiceRestarting }

  - name: a short outage, then a long one
    interval: 1m
    input_series:
      - { series: 'denyut_outage{job="aggregator", instance="a"}', values: 0 1 0 0 1x6 }
      - { series: 'denyut_outage{job="aggregator", instance="b"}', values: 0x10 }
    alert_rule_test:
      - { eval_time: 1m, alertname: DenyutOutage }
      - eval_time: 7m
        alertname: DenyutOutage
        exp_alerts:
          - exp_labels: { severity: critical, job: aggregator }
            exp_annotations: { summary: "The aggregator is waiting for Kafka, Redis or its disk." }

  - name: the lease passes from one worker to another, which later stops publishing
    interval: 1m
    input_series:
      - { series: 'denyut_publisher_tick_timestamp_seconds{instance="a"}', values: 0+60x5 300x30 }
      - series: 'denyut_publisher_tick_timestamp_seconds{instance="b"}'
        values: 0x5 360+60x14 1200x15
    alert_rule_test:
      - { eval_time: 20m, alertname: DenyutNoPublisher }
      - eval_time: 28m
        alertname: DenyutNoPublisher
        exp_alerts:
          - exp_labels: { severity: critical }
            exp_annotations: { summary: No aggregator is publishing the signals. }

  - name: lag that grows, lag that drains, and a small lag that two workers both report
    interval: 1m
    input_series:
      - { series: 'denyut_lag_messages{stage="classifier"}', values: 0+50x40 }
      - { series: 'denyut_lag_messages{stage="archiver"}', values: 9000-100x40 }
      - { series: 'denyut_lag_messages{stage="cleaner", instance="a"}', values: 55+1x40 }
      - { series: 'denyut_lag_messages{stage="cleaner", instance="b"}', values: 55+1x40 }
    alert_rule_test:
      - { eval_time: 20m, alertname: DenyutLagGrowing }
      - eval_time: 30m
        alertname: DenyutLagGrowing
        exp_alerts:
          - exp_labels: { severity: warning, stage: classifier }
            exp_annotations: { summary: The classifier is falling behind. }

  - name: a stuck stage, a busy one with an idle worker, and an idle one
    interval: 1m
    input_series:
      - { series: 'denyut_lag_messages{stage="archiver"}', values: 3x20 }
      - { series: 'denyut_items_total{stage="archiver"}', values: 7x20 }
      - { series: 'denyut_lag_messages{stage="cleaner"}', values: 3x20 }
      - { series: 'denyut_items_total{stage="cleaner", instance="a"}', values: 0+5x20 }
      - { series: 'denyut_items_total{stage="cleaner", instance="b"}', values: 0x20 }
      - { series: 'denyut_lag_messages{stage="classifier"}', values: 0x20 }
      - { series: 'denyut_items_total{stage="classifier"}', values: 7x20 }
    alert_rule_test:
      - { eval_time: 5m, alertname: DenyutStageStalled }
      - eval_time: 15m
        alertname: DenyutStageStalled
        exp_alerts:
          - exp_labels: { severity: critical, stage: archiver }
            exp_annotations: { summary: "Messages wait for the archiver, which takes none." }

  - name: a dead letter before the first scrape, and one much later
    interval: 1m
    input_series:
      - { series: 'denyut_items_total{stage="archiver", outcome="dead"}', values: 1x100 }
      - { series: 'denyut_items_total{stage="cleaner", outcome="dead"}', values: 0x80 1x20 }
      - { series: 'denyut_items_total{stage="cleaner", outcome="cleaned"}', values: 0+9x100 }
    alert_rule_test:
      - eval_time: 5m
        alertname: DenyutDeadLetters
        exp_alerts:
          - exp_labels: { severity: warning, stage: archiver }
            exp_annotations: { summary: The archiver made dead letters in the last hour. }
      - { eval_time: 70m, alertname: DenyutDeadLetters }
      - eval_time: 90m
        alertname: DenyutDeadLetters
        exp_alerts:
          - exp_labels: { severity: warning, stage: cleaner }
            exp_annotations: { summary: The cleaner made dead letters in the last hour. }

  - name: a fallback before the first scrape, and one much later
    interval: 1m
    input_series:
      - { series: 'denyut_model_fallbacks_total{job="classifier"}', values: 4x80 9x20 }
      - { series: 'denyut_model_fallbacks_total{job="cleaner"}', values: 0x100 }
    alert_rule_test:
      - eval_time: 5m
        alertname: DenyutModelFallback
        exp_alerts: &fallback
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: The shipped SVM judged articles in the chosen model's place in the last hour.
      - { eval_time: 70m, alertname: DenyutModelFallback }
      - { eval_time: 90m, alertname: DenyutModelFallback, exp_alerts: *fallback }

  - name: a source that stays broken, and one with a passing fault
    interval: 1m
    input_series:
      - { series: 'denyut_source_failing{source="broken"}', values: 1x40 }
      - { series: 'denyut_source_failing{source="flaky"}', values: 1x20 0 1x20 }
    alert_rule_test:
      - { eval_time: 20m, alertname: DenyutSourceFailing }
      - eval_time: 35m
        alertname: DenyutSourceFailing
        exp_alerts:
          - exp_labels: { severity: warning, source: broken }
            exp_annotations: { summary: The source broken is failing. }

  - name: a source that falls silent, and one that rests over a weekend
    interval: 1m
    input_series:
      - { series: 'denyut_source_newest_article_age_seconds{source="silent"}', values: 259000+60x40 }
      - { series: 'denyut_source_newest_article_age_seconds{source="rests"}', values: 216000+60x40 }
    alert_rule_test:
      - { eval_time: 30m, alertname: DenyutSourceStale }
      - eval_time: 40m
        alertname: DenyutSourceStale
        exp_alerts:
          - exp_labels: { severity: warning, source: silent }
            exp_annotations: { summary: The newest article from silent is over three days old. }

  - name: a sector's alert outlives a change of publisher, and then clears
    interval: 1m
    input_series:
      - { series: 'denyut_alert_raised{sector="C", instance="a"}', values: 0 1 1 stale }
      - { series: 'denyut_alert_raised{sector="C", instance="b"}', values: _ _ 1 1 1 0 }
      - { series: 'denyut_alert_raised{sector="F", instance="b"}', values: _ _ 0x3 }
    alert_rule_test:
      - eval_time: 2m
        alertname: DenyutSectorAlert
        exp_alerts: &raised
          - exp_labels: { severity: info, sector: C }
            exp_annotations: { summary: News on sector C is unusually negative. }
      - { eval_time: 4m, alertname: DenyutSectorAlert, exp_alerts: *raised }
      - { eval_time: 5m, alertname: DenyutSectorAlert }
