# Where a model writes an app: Node, npm and the usual tools of a terminal.
ARG STATIC_IMAGE
FROM ${STATIC_IMAGE}
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
      -o Dpkg::Options::=--force-unsafe-io curl git postgresql-client procps \
 && rm -rf /var/lib/apt/lists/* /var/cache/apt/*
# The supervisor runs under this name, as agents stop their servers with `pkill node`.
RUN ln -s "$(command -v node)" /opt/appyard/keeper && rm /usr/local/bin/pnpm /usr/local/bin/yarn /usr/local/bin/bun
