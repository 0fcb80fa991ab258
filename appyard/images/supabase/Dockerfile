# Supabase Lite on a real PostgreSQL, which runs an app's SQL as it was written.
ARG BASE_IMAGE
ARG POSTGRES_IMAGE
FROM ${BASE_IMAGE} AS packages
WORKDIR /src
COPY package*.json ./
COPY host host
RUN NODE_EXTRA_CA_CERTS=host/ca.pem npm ci --userconfig host/npmrc --ignore-scripts --no-audit

FROM ${POSTGRES_IMAGE}
COPY --from=packages /src/node_modules /opt/appyard/node_modules
COPY *.mjs *.sql /opt/appyard/
ENV EXPERIMENTAL_STORAGE=1
USER app
RUN pg_ctl --pgdata=/opt/cluster start \
 && node /opt/appyard/prepare.mjs \
 && pg_ctl --pgdata=/opt/cluster stop
USER root
