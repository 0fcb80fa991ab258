# The supervisor, the instrumenter and the file server. Every framework's image adds to this one.
ARG BASE_IMAGE
FROM ${BASE_IMAGE} AS bundle
WORKDIR /src
COPY . .
# The host's registry settings stay in this stage, which is not part of the image.
RUN NODE_EXTRA_CA_CERTS=host/ca.pem npm ci --userconfig host/npmrc --ignore-scripts --no-audit \
 && node bundle.mjs

FROM ${BASE_IMAGE}
COPY --from=bundle /src/dist /opt/appyard
COPY recipe.mjs instrument/instrument.sh /opt/appyard/
# One run of the instrumenter leaves V8's compiled code for all later ones.
COPY supervisor/app.mjs /tmp/sample/
RUN chown -R app /tmp/sample && install -d -o app /opt/appyard/compiled \
 && setpriv --reuid=app --regid=app --clear-groups sh /opt/appyard/instrument.sh /tmp/sample . served /dev/null \
 && rm -r /tmp/sample
# Build scripts call whichever package manager their author had. All of them mean `npm run` there.
COPY run-script.sh /usr/local/bin/pnpm
RUN chmod 755 /usr/local/bin/pnpm && ln -sf pnpm /usr/local/bin/yarn && ln -sf pnpm /usr/local/bin/bun
