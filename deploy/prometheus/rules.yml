groups:
  - name: services
    rules:
      - alert: DenyutServiceDown
        expr: up{job=~"scraper|cleaner|classifier|aggregator|archiver"} == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: The {{ $labels.job }} at {{ $labels.instance }} does not answer.

      # A stopped replica leaves DNS, and with it the list of targets.
      - alert: DenyutServiceAbsent
        expr: >-
          absent(up{job="scraper"}) or absent(up{job="cleaner"}) or absent(up{job="classifier"})
          or absent(up{job="aggregator"}) or absent(up{job="archiver"})
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No {{ $labels.job }} is running.

      - alert: DenyutServiceRestarting
        expr: >-
          max by (job) (changes(
            process_start_time_seconds{job=~"scraper|cleaner|classifier|aggregator|archiver"}[30m]
          )) >= 3
        labels: { severity: critical }
        annotations:
          summary: The {{ $labels.job }} keeps restarting.

      - alert: DenyutOutage
        expr: max by (job) (denyut_outage) == 1
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: The {{ $labels.job }} is waiting for Kafka, Redis or its disk.

      # A process that has never published reports zero.
      - alert: DenyutNoPublisher
        expr: time() - max(denyut_publisher_tick_timestamp_seconds) > 60
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: No aggregator is publishing the signals.

  - name: flow
    rules:
      # Every worker of a stage reports the lag of the whole group, so it is never summed.
      - alert: DenyutLagGrowing
        expr: >-
          max by (stage) (denyut_lag_messages) > 100
          and max by (stage) (denyut_lag_messages) > max by (stage) (denyut_lag_messages offset 10m)
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The {{ $labels.stage }} is falling behind.

      # News comes slowly enough that a stuck stage could stay under any limit on lag for hours.
      - alert: DenyutStageStalled
        expr: >-
          max by (stage) (denyut_lag_messages) > 0
          and sum by (stage) (rate(denyut_items_total[5m])) == 0
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: Messages wait for the {{ $labels.stage }}, which takes none.

      # The second half catches a worker whose count rose before its first scrape.
      - alert: DenyutDeadLetters
        expr: >-
          count by (stage) (
            increase(denyut_items_total{outcome="dead"}[1h]) > 0
            or (denyut_items_total{outcome="dead"} > 0 unless denyut_items_total offset 1h)
          )
        labels: { severity: warning }
        annotations:
          summary: The {{ $labels.stage }} made dead letters in the last hour.

      - alert: DenyutModelFallback
        expr: >-
          count(
            increase(denyut_model_fallbacks_total[1h]) > 0
            or (denyut_model_fallbacks_total > 0 unless denyut_model_fallbacks_total offset 1h)
          )
        labels: { severity: warning }
        annotations:
          summary: The shipped SVM judged articles in the chosen model's place in the last hour.

  - name: news
    rules:
      - alert: DenyutSourceFailing
        expr: max by (source) (denyut_source_failing) == 1
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: The source {{ $labels.source }} is failing.

      - alert: DenyutSourceStale
        expr: min by (source) (denyut_source_newest_article_age_seconds) > 72 * 3600
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: The newest article from {{ $labels.source }} is over three days old.

      - alert: DenyutSectorAlert
        expr: max by (sector) (denyut_alert_raised) == 1
        labels: { severity: info }
        annotations:
          summary: News on sector {{ $labels.sector }} is unusually negative.
