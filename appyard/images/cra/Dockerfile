ARG STATIC_IMAGE
FROM ${STATIC_IMAGE}
COPY *.mjs *.cjs /opt/appyard/
