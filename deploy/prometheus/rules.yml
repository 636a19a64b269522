groups:
  - name: topicwire
    rules:
      - alert: TopicwireDown
        expr: up{job="topicwire"} == 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} does not answer."}
      - alert: TopicwireNotReady
        expr: topicwire_ready == 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} is not ready; its /readyz says why."}
      - alert: TopicwireDeskUnserved
        expr: (count(count by (desk) (topicwire_desk_open)) or vector(0)) < max(topicwire_desks)
        for: 3m
        labels: {severity: critical}
        annotations: {summary: "A desk has no tracker."}
      - alert: TopicwireFallingBehind
        expr: topicwire_kafka_backlog > 0 and topicwire_kafka_backlog > topicwire_kafka_backlog offset 10m
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "The backlog of {{ $labels.topic }} keeps growing."}
      - alert: TopicwireNewsLost
        expr: increase(topicwire_kafka_losses_total[1h]) > 0
        labels: {severity: critical}
        annotations: {summary: "Kafka deleted records before they were read; the rejects topic has their offsets."}
      - alert: TopicwireDeskFlapping
        expr: increase(topicwire_kafka_takeovers_total[30m]) > on (instance) 3 * topicwire_desks
        labels: {severity: warning}
        annotations: {summary: "{{ $labels.instance }} keeps losing its desks."}
      - alert: TopicwireRejecting
        expr: increase(topicwire_kafka_rejects_total[15m]) > 10
        labels: {severity: warning}
        annotations: {summary: "Records cannot be read; the rejects topic has the causes."}
      - alert: TopicwireCommitsFailing
        expr: increase(topicwire_failed_commits_total[15m]) > 3
        labels: {severity: critical}
        annotations: {summary: "Commits keep failing on {{ $labels.instance }}."}
      - alert: TopicwireReceiverFailing
        expr: topicwire_receivers{state=~"failing|disabled"} > 0
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "A receiver of {{ $labels.subscription }} takes no alerts."}
      - alert: TopicwireFeedsFailing
        expr: topicwire_feeds{health="failing"} > 0
        for: 1h
        labels: {severity: warning}
        annotations: {summary: "Feeds are failing; `topicwire feeds` says why."}
      - alert: TopicwireDiskLow
        expr: topicwire_disk_free_bytes < 1e9
        for: 10m
        labels: {severity: critical}
        annotations: {summary: "Under 1 GB is left on {{ $labels.instance }}."}
