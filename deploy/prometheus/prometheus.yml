global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [rules.yml]

scrape_configs:
  - job_name: topicwire
    authorization:
      credentials_file: /run/secrets/read_token
    dns_sd_configs:
      - names: [analyse]
        type: A
        port: 8760
    static_configs:
      - targets: ["track-1:8760", "track-2:8760"]
