# Three instances of the shop behind nginx. docs/deployment.md says how to start it.
name: shop

x-app: &app
  build:
    context: ..
    dockerfile: sample/Dockerfile
  environment:
    MCP_SECRET: ${MCP_SECRET:?set it to the output of openssl rand -hex 32}
    JWT_SECRET: ${JWT_SECRET:?set it to the output of openssl rand -hex 32}
    REDIS_URL: redis://:${REDIS_PASSWORD:?set it to the output of openssl rand -hex 32}@redis:6379
    DATABASE_URL: postgres://shop:${POSTGRES_PASSWORD:?set it to the output of openssl rand -hex 32}@postgres:5432/postgres
  depends_on:
    redis: { condition: service_healthy }
    postgres: { condition: service_healthy }
  init: true
  read_only: true
  cap_drop: [ALL]
  # Longer than limits.shutdownMs.
  stop_grace_period: 15s
  restart: unless-stopped

# nginx looks up the instances' addresses once, so it restarts when Compose replaces one.
x-upstream: &upstream { condition: service_healthy, restart: true }

services:
  balancer:
    image: nginx:1.28-alpine
    user: nginx
    entrypoint: [nginx, -p, /tmp, -e, stderr, -c, /etc/nginx/nginx.conf, -g, 'daemon off;']
    volumes: ['./nginx.conf:/etc/nginx/nginx.conf:ro']
    ports: ['127.0.0.1:8080:8080']
    depends_on: { app1: *upstream, app2: *upstream, app3: *upstream }
    healthcheck:
      test: [CMD, wget, -q, -O, /dev/null, 'http://127.0.0.1:8080/health']
      interval: 5s
    cap_drop: [ALL]
    restart: unless-stopped

  app1: *app
  app2: *app
  app3: *app

  redis:
    image: redis:7-alpine
    # A record that is lost or evicted could let an effect run twice.
    command:
      - redis-server
      - --appendonly
      - 'yes'
      - --appendfsync
      - always
      - --maxmemory
      - 512mb
      - --maxmemory-policy
      - noeviction
      - --requirepass
      - ${REDIS_PASSWORD}
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    volumes: ['redis:/data']
    healthcheck:
      test: [CMD-SHELL, 'redis-cli ping | grep -q PONG']
      interval: 2s
      start_period: 30s
    restart: unless-stopped

  postgres:
    image: postgres:17-alpine
    environment:
      POSTGRES_USER: shop
      POSTGRES_DB: postgres
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ['postgres:/var/lib/postgresql/data']
    healthcheck:
      # Over TCP, since the server that sets up a new volume listens on a socket only.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, shop, -d, postgres]
      interval: 2s
      start_period: 30s
    restart: unless-stopped

volumes:
  redis:
  postgres:
