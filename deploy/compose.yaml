# POSTGRES_PASSWORD=… ANTHROPIC_API_KEY=… docker compose -f deploy/compose.yaml up --detach
name: gatework

services:
  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: gatework
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Choose a password for the database}
    ports: ["127.0.0.1:5432:5432"]
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=gatework]
      interval: 2s
      retries: 30

  worker:
    build: { context: .., dockerfile: deploy/Dockerfile }
    restart: unless-stopped
    deploy: { replicas: 2 }
    depends_on: { postgres: { condition: service_healthy } }
    # A call in flight gets 30 s to finish.
    stop_grace_period: 45s
    environment:
      GATEWORK_DATABASE_URL: postgres://gatework@postgres/gatework
      PGPASSWORD: ${POSTGRES_PASSWORD}
      ANTHROPIC_API_KEY: ${ANTHROPIC_API_KEY:-}

volumes:
  postgres:
