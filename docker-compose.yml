# Start it with `python deploy/up.py`, which first writes the passwords to .env.
# See docs/deployment.md.
name: denyut

x-logging: &logging
  driver: json-file
  options: { max-size: 10m, max-file: "5" }

x-server: &server
  restart: unless-stopped
  # A worker takes up to 15 s to finish its batch and commit.
  stop_grace_period: 30s
  security_opt: ["no-new-privileges:true"]
  logging: *logging

x-timing: &timing
  interval: 10s
  timeout: 5s
  retries: 3
  start_period: 2m

# A name with no value takes it from .env or the shell, and is otherwise left unset.
x-proxy: &proxy
  HTTP_PROXY:
  HTTPS_PROXY:
  NO_PROXY:
  http_proxy:
  https_proxy:
  no_proxy:

x-settings: &settings
  <<: *proxy
  DENYUT_KAFKA: kafka:19092
  DENYUT_REDIS: redis://:${REDIS_PASSWORD:?run python deploy/up.py first}@redis:6379/0
  DENYUT_DATA: /data
  DENYUT_METRICS_HOST: 0.0.0.0
  DENYUT_CONTACT:
  DENYUT_DEAD_LETTER_LIMIT:
  DENYUT_MODEL:
  DENYUT_NOTIFY:
  DENYUT_SOURCES:

x-local: &local ./deploy/local:/local:ro

x-denyut: &denyut
  <<: *server
  build:
    context: .
    dockerfile: deploy/Dockerfile
    args: *proxy
  init: true
  cap_drop: [ALL]
  # So denyut.toml, a sources file and models are found in deploy/local by their bare names.
  working_dir: /local
  volumes: [*local]
  depends_on:
    topics: { condition: service_completed_successfully }
    redis: { condition: service_healthy }
  healthcheck:
    <<: *timing
    # http.client, because urllib would send the request to the proxy.
    test:
      - CMD
      - python
      - -Ic
      - |
        import http.client, os, sys
        port = os.environ.get("DENYUT_METRICS_PORT") or os.environ["DENYUT_WEB_PORT"]
        service = http.client.HTTPConnection("127.0.0.1", int(port))
        service.request("GET", "/health")
        answer = service.getresponse()
        print(answer.read().decode())
        sys.exit(answer.status != 200)

services:
  kafka:
    <<: *server
    image: apache/kafka:4.1.1
    environment:
      CLUSTER_ID: ZGVueXV0KES34EHXTFXeyw
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@127.0.0.1:9093
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_INTER_BROKER_LISTENER_NAME: INTERNAL
      KAFKA_LISTENERS: INTERNAL://0.0.0.0:19092,HOST://0.0.0.0:9092,CONTROLLER://127.0.0.1:9093
      KAFKA_ADVERTISED_LISTENERS: INTERNAL://kafka:19092,HOST://127.0.0.1:${KAFKA_PORT:-9092}
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INTERNAL:PLAINTEXT,HOST:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: "false"
      # A lone broker has no replica to recover from, so it writes to disk before it confirms.
      KAFKA_LOG_FLUSH_INTERVAL_MESSAGES: 1
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_OFFSETS_TOPIC_NUM_PARTITIONS: 3
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_HEAP_OPTS: -Xms256m -Xmx1g
      # To the console only: the broker's usual log files pile up inside the container.
      KAFKA_LOG4J_OPTS: -Dlog4j2.configurationFile=/opt/kafka/config/tools-log4j2.yaml
    ports: ["127.0.0.1:${KAFKA_PORT:-9092}:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    healthcheck:
      <<: *timing
      # The port opens once the broker is ready. Kafka's own tools would start a JVM each time.
      test: [CMD, bash, -c, "exec 3<>/dev/tcp/127.0.0.1/19092"]

  redis:
    <<: *server
    image: redis:7.4.6-alpine
    command:
      - redis-server
      - --requirepass
      - ${REDIS_PASSWORD:?run python deploy/up.py first}
      - --dir
      - /data
      - --appendonly
      - "yes"
      - --appendfsync
      - always
      - --save
      - ""
      - --maxmemory-policy
      - noeviction
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?run python deploy/up.py first}
    ports: ["127.0.0.1:${REDIS_PORT:-6379}:6379"]
    volumes: ["redis:/data"]
    healthcheck:
      <<: *timing
      test: [CMD, sh, -c, "redis-cli -p 6379 ping | grep -q PONG"]

  topics:
    <<: *denyut
    command: [denyut, topics, create]
    environment: *settings
    restart: "no"
    depends_on:
      kafka: { condition: service_healthy }
    healthcheck: { disable: true }

  scraper:
    <<: *denyut
    command: [denyut, service, scraper]
    environment: { <<: *settings, DENYUT_METRICS_PORT: 9461 }
    # For the sources that are added on the dashboard.
    volumes: [*local, "archive:/data"]

  cleaner:
    <<: *denyut
    command: [denyut, service, cleaner]
    environment: { <<: *settings, DENYUT_METRICS_PORT: 9462 }
    deploy:
      replicas: ${CLEANERS:-1}

  classifier:
    <<: *denyut
    command: [denyut, service, classifier]
    environment: { <<: *settings, DENYUT_METRICS_PORT: 9463 }
    deploy:
      replicas: ${CLASSIFIERS:-1}

  aggregator:
    <<: *denyut
    command: [denyut, service, aggregator]
    environment: { <<: *settings, DENYUT_METRICS_PORT: 9464 }
    deploy:
      replicas: ${AGGREGATORS:-1}

  archiver:
    <<: *denyut
    command: [denyut, service, archiver]
    environment: { <<: *settings, DENYUT_METRICS_PORT: 9465 }
    volumes: [*local, "archive:/data"]

  web:
    <<: *denyut
    command: [denyut, serve]
    environment:
      <<: *settings
      DENYUT_WEB_HOST: 0.0.0.0
      DENYUT_WEB_PORT: 8750
      DENYUT_WEB_TOKEN: ${DENYUT_WEB_TOKEN:?run python deploy/up.py first}
    ports: ["127.0.0.1:${WEB_PORT:-8750}:8750"]
    volumes: [*local, "archive:/data"]

  prometheus:
    <<: *server
    image: prom/prometheus:v3.5.0
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=2y
      - --storage.tsdb.retention.size=10GB
    ports: ["127.0.0.1:${PROMETHEUS_PORT:-9090}:9090"]
    volumes:
      - ./deploy/prometheus:/etc/prometheus:ro
      - prometheus:/prometheus
    healthcheck:
      <<: *timing
      test: [CMD, wget, -q, -Y, "off", -O, /dev/null, "http://127.0.0.1:9090/-/ready"]

  grafana:
    <<: *server
    image: grafana/grafana:12.1.1
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?run python deploy/up.py first}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/gdp-signal.json
      GF_USERS_ALLOW_SIGN_UP: "false"
      # These would each call a server outside.
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_NEWS_NEWS_FEED_ENABLED: "false"
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
      GF_SECURITY_DISABLE_GRAVATAR: "true"
    ports: ["127.0.0.1:${GRAFANA_PORT:-3000}:3000"]
    volumes:
      - ./deploy/grafana/provisioning/datasources:/etc/grafana/provisioning/datasources:ro
      - ./deploy/grafana/provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ./deploy/grafana/dashboards:/etc/grafana/dashboards:ro
      - grafana:/var/lib/grafana
    depends_on:
      prometheus: { condition: service_healthy }
    healthcheck:
      <<: *timing
      test: [CMD, wget, -q, -Y, "off", -O, /dev/null, "http://127.0.0.1:3000/api/health"]

# Each is mounted on a folder that its image gives to its own user, and so inherits that owner.
volumes:
  kafka:
  redis:
  archive:
  prometheus:
  grafana:
