# `ridge grafana` puts its own executable, any bundled libraries and the team's panels beside this file.
FROM debian:13-slim
RUN apt-get update \
 && apt-get install --yes --no-install-recommends libmongoc-1.0-0 \
 && rm -r /var/lib/apt/lists/*
COPY --chmod=755 . /opt/ridge/
USER nobody
ENTRYPOINT ["/opt/ridge/bin/ridge"]
