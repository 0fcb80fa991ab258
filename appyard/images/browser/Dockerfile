# Headless Chromium, with fonts for CJK and emoji so that no text shows as boxes.
ARG BASE_IMAGE
FROM ${BASE_IMAGE}
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
      -o Dpkg::Options::=--force-unsafe-io \
      chromium-headless-shell fontconfig \
      fonts-liberation fonts-dejavu-core fonts-noto-cjk fonts-noto-color-emoji \
 && rm -rf /var/lib/apt/lists/* /var/cache/apt/*
COPY fonts.conf /etc/fonts/local.conf
COPY launch.sh /opt/appyard/
RUN fc-cache --force
