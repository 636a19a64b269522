# Bring your own Kafka, set the image in the other two files, and make the secret first:
#   kubectl create secret generic topicwire \
#     --from-literal=TOPICWIRE_TOKEN=... --from-literal=TOPICWIRE_READ_TOKEN=... --from-literal=KAFKA_PASSWORD=...
apiVersion: v1
kind: ConfigMap
metadata:
  name: topicwire
data:
  settings.toml: |
    terminal = false

    [kafka]
    url = "kafka://kafka:9093/news"
    desks = 1
    partitions = 2
    replicas = 3
    tls = true
    sasl = "SCRAM-SHA-512"
    username = "topicwire"
    password = "${KAFKA_PASSWORD}"
