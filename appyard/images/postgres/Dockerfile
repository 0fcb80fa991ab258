# Debian's PostgreSQL, with an empty cluster that each start copies.
ARG BASE_IMAGE
ARG SERVICE_IMAGE
FROM ${SERVICE_IMAGE} AS service

FROM ${BASE_IMAGE}
RUN mkdir /etc/postgresql-common \
 && echo "create_main_cluster = false" > /etc/postgresql-common/createcluster.conf \
 && apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
      -o Dpkg::Options::=--force-unsafe-io -o Dpkg::Options::=--force-confold postgresql openssl \
 && rm -rf /var/lib/apt/lists/* /var/cache/apt/* \
 && ln -s /usr/lib/postgresql/*/bin /opt/postgres \
 && install -d -o app -g app -m 700 /opt/cluster
ENV PATH=/opt/postgres:$PATH PGHOST=/tmp PGUSER=postgres
COPY postgresql.conf /etc/appyard-postgresql.conf
USER app
# Clients that were written for a hosted database insist on TLS.
RUN cd /opt/cluster \
 && initdb --username=postgres --auth=trust --wal-segsize=1 --no-sync . \
 && echo "include '/etc/appyard-postgresql.conf'" >> postgresql.conf \
 && echo "host all all all trust" >> pg_hba.conf \
 && openssl req -config /dev/null -x509 -newkey rsa:2048 -nodes -days 36500 -subj /CN=localhost -keyout server.key -out server.crt
USER root
COPY --from=service /opt/appyard /opt/appyard
COPY *.mjs /opt/appyard/
