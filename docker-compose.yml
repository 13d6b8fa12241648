# `make up` writes the secrets to .env and starts this. Any other SOFTMARGIN_ setting can go in .env too.
name: softmargin

x-softmargin: &softmargin
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 20s
  env_file:
    - path: .env
      required: false
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}

x-connections: &connections
  SOFTMARGIN_DATABASE_URL: postgresql://softmargin:${POSTGRES_PASSWORD:?run make up}@postgres:5432/softmargin
  SOFTMARGIN_BROKER_URL: redis://:${REDIS_PASSWORD:?run make up}@redis:6379/0

services:
  api:
    <<: *softmargin
    command: [softmargin, serve, --host, 0.0.0.0, --port, "8000"]
    environment:
      <<: *connections
      SOFTMARGIN_API_KEYS: ${SOFTMARGIN_API_KEYS:?run make up}
    ports:
      - ${PUBLISH_ADDRESS:-127.0.0.1:8000}:8000
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - from urllib.request import urlopen; urlopen("http://127.0.0.1:8000/health/ready")
      interval: 10s
      timeout: 10s
      start_period: 5m

  worker:
    <<: *softmargin
    command: [softmargin, worker]
    environment:
      <<: *connections
      SOFTMARGIN_API_KEYS: ""  # workers have no use for keys
      SOFTMARGIN_PREDICT_KEYS: ""
    healthcheck:
      test: [CMD, softmargin, worker, --check]
      interval: 30s
      timeout: 15s
      start_period: 5m

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: softmargin
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run make up}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the server that sets up a new volume listens only on its socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, softmargin]
      interval: 2s
      retries: 30

  redis:
    image: redis:7
    restart: unless-stopped
    # Redis holds nothing that the database cannot make up for, so it saves nothing.
    command: [redis-server, --save, "", --requirepass, "${REDIS_PASSWORD:?run make up}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD:?run make up}
    healthcheck:
      test: [CMD, redis-cli, -e, -p, "6379", ping]
      interval: 2s
      retries: 30

volumes:
  postgres:
