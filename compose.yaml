# LiveKit, Qdrant, MLflow, two workers and the page. See docs/deployment.md.
#
# WebRTC needs one address that both browsers and workers can reach, so every service uses the host's
# network. Each listens on loopback only, until MEDIA_IP opens LiveKit's media port.
# On Docker Desktop, first turn on Settings > Resources > Network > Enable host networking.
name: voice-rag

x-service: &service
  network_mode: host
  restart: unless-stopped

x-settings: &settings
  VOICE_RAG_HOME: /data
  VOICE_RAG_HOST: 127.0.0.1
  LIVEKIT_URL: ws://127.0.0.1:7880
  LIVEKIT_AGENT_NAME: ${LIVEKIT_AGENT_NAME:-voice-rag}
  QDRANT_URL: http://127.0.0.1:6333
  OTEL_EXPORTER_OTLP_ENDPOINT: http://127.0.0.1:5000

x-voice-rag: &voice-rag
  <<: *service
  build: .
  init: true
  env_file: .env
  environment: *settings
  volumes: [state:/data]
  depends_on: [livekit, qdrant, mlflow]

x-worker: &worker
  <<: *voice-rag
  command: start
  # VOICE_RAG_DRAIN_SECONDS, and time for a goodbye.
  stop_grace_period: 620s
  healthcheck:
    test:
      - CMD
      - python
      - -c
      - import os, urllib.request as r; r.urlopen(f"http://127.0.0.1:{os.environ['VOICE_RAG_WORKER_PORT']}/healthz")
    start_period: 1m

services:
  livekit:
    <<: *service
    image: livekit/livekit-server:v1.14.0
    environment:
      LIVEKIT_CONFIG: |
        port: 7880
        bind_addresses: [127.0.0.1]
        keys:
          "${LIVEKIT_API_KEY:?set it in .env}": "${LIVEKIT_API_SECRET:?set it in .env}"
        rtc:
          udp_port: 7882
          tcp_port: 0
          node_ip: ${MEDIA_IP:-127.0.0.1}
          use_external_ip: false
          enable_loopback_candidate: true
          ips:
            includes: [${MEDIA_IP:-127.0.0.1}/32]
          # With none named, it sends every client to Google's and Twilio's STUN servers. This is a dead end.
          stun_servers: ["${MEDIA_IP:-127.0.0.1}:7880"]

  qdrant:
    <<: *service
    image: qdrant/qdrant:v1.21.0
    environment:
      QDRANT__SERVICE__HOST: 127.0.0.1
      QDRANT__SERVICE__ENABLE_CORS: "false"
      QDRANT__TELEMETRY_DISABLED: "true"
    volumes: [qdrant:/qdrant/storage]

  mlflow:
    <<: *service
    build: .
    init: true
    entrypoint: mlflow
    command: server --host 127.0.0.1 --port 5000 --workers 1 --backend-store-uri sqlite:///mlflow.db
    environment:
      MLFLOW_DISABLE_TELEMETRY: "true"
      MLFLOW_MODEL_CATALOG_URI: ""
      MLFLOW_SERVER_ENABLE_JOB_EXECUTION: "false"
    volumes: [mlflow:/data]

  worker-1:
    <<: *worker
    environment:
      <<: *settings
      VOICE_RAG_WORKER_PORT: 8081

  worker-2:
    <<: *worker
    environment:
      <<: *settings
      VOICE_RAG_WORKER_PORT: 8082

  page:
    <<: *voice-rag
    command: web

  ingest:
    <<: *voice-rag
    profiles: [ingest]
    restart: "no"
    command: ingest /documents
    volumes: [state:/data, "${DOCUMENTS:-./documents}:/documents:ro"]
    depends_on: [qdrant]

volumes:
  mlflow:
  qdrant:
  state:
