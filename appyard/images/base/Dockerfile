# Debian with Node, and the two users that containers run as.
ARG ROOT_IMAGE
FROM ${ROOT_IMAGE}
RUN useradd --uid 10001 --no-create-home --home-dir /tmp app \
 && useradd --uid 10002 --no-create-home --home-dir /tmp browser \
 && install -d -o app -g app /app
ENV LANG=C.UTF-8
# Containers inherit it, so those of image builds have it too.
LABEL appyard.run=image
