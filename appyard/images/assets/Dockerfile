# What the asset mirror can't take from a package as it is: ES modules, and Tailwind's Play CDN.
ARG BASE_IMAGE
FROM ${BASE_IMAGE} AS bundle
WORKDIR /src
COPY . .
RUN NODE_EXTRA_CA_CERTS=host/ca.pem npm ci --userconfig host/npmrc --ignore-scripts --no-audit \
 && node tailwind/bundle.mjs \
 && npm prune --omit=dev --offline --ignore-scripts --no-audit

FROM ${BASE_IMAGE}
COPY --from=bundle /src/node_modules /opt/appyard/node_modules
COPY --from=bundle /src/play.js /src/to-esm.mjs /opt/appyard/
