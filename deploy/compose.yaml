# A team's MongoDB, `ridge serve` and Grafana. `ridge grafana -o DIR` writes this file with the
# folders that it needs. It has no passwords of its own: put the four that it names in .env.
name: ridge

services:
  mongo:
    image: mongo:8.0
    restart: unless-stopped
    environment:
      MONGO_INITDB_ROOT_USERNAME: admin
      MONGO_INITDB_ROOT_PASSWORD: ${MONGO_ADMIN_PASSWORD:?set it in .env}
      READER_PASSWORD: ${MONGO_READER_PASSWORD:?set it in .env}
    configs:
      - source: add-reader
        target: /docker-entrypoint-initdb.d/add-reader.js
    ports:
      - "${LISTEN_ADDRESS:-127.0.0.1}:27018:27017"
    volumes:
      - mongo:/data/db
    healthcheck:
      # By its name: while it makes the users, the server listens on loopback alone.
      test: [CMD, mongosh, --quiet, --host, mongo, --eval, "db.hello()"]
      interval: 5s
      retries: 24

  ridge:
    build: image
    restart: unless-stopped
    depends_on:
      mongo:
        condition: service_healthy
    command: [serve, "db:", --address, 0.0.0.0, --port, "8050", --allowed-host, ridge,
              --token-file, /run/secrets/token, --config-dir, /opt/ridge/catalog]
    environment:
      RIDGE_DATABASE_URI: mongodb://reader@mongo:27017/?authSource=admin
      RIDGE_DATABASE_PASSWORD: ${MONGO_READER_PASSWORD:?set it in .env}
    secrets:
      - token
    ports:
      - "127.0.0.1:8050:8050"

  grafana:
    image: grafana/grafana:13.2.3
    restart: unless-stopped
    depends_on:
      - ridge
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_ADMIN_PASSWORD:?set it in .env}
      GF_PLUGINS_PREINSTALL_SYNC: yesoreyeram-infinity-datasource
      RIDGE_TOKEN: ${RIDGE_TOKEN:?set it in .env}
    ports:
      - "${LISTEN_ADDRESS:-127.0.0.1}:14000:3000"
    volumes:
      - grafana:/var/lib/grafana
      - ./provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ./provisioning/datasources:/etc/grafana/provisioning/datasources:ro

configs:
  add-reader:
    content: |
      db.getSiblingDB("admin").createUser(
        {user: "reader", pwd: process.env.READER_PASSWORD, roles: ["readAnyDatabase"]});

secrets:
  token:
    environment: RIDGE_TOKEN

volumes:
  grafana:
  mongo:
