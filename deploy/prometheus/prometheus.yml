global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [rules.yml]

# Docker's DNS answers a service's name with the address of every replica.
scrape_configs:
  - job_name: scraper
    static_configs: [{ targets: ["scraper:9461"] }]
  - job_name: cleaner
    dns_sd_configs: [{ names: [cleaner], type: A, port: 9462, refresh_interval: 15s }]
  - job_name: classifier
    dns_sd_configs: [{ names: [classifier], type: A, port: 9463, refresh_interval: 15s }]
  - job_name: aggregator
    dns_sd_configs: [{ names: [aggregator], type: A, port: 9464, refresh_interval: 15s }]
  - job_name: archiver
    static_configs: [{ targets: ["archiver:9465"] }]
