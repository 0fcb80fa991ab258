# The only container with a network. It installs packages into the shared store and runs none of them.
ARG BASE_IMAGE
FROM ${BASE_IMAGE} AS bun
WORKDIR /src
COPY host host
ARG BUN_VERSION=1.5.0
RUN package=@oven/bun-linux-$(uname -m | sed s/x86_64/x64/) \
 && NODE_EXTRA_CA_CERTS=host/ca.pem npm install --userconfig host/npmrc --ignore-scripts --no-audit \
      "$package@$BUN_VERSION" \
 && mv "node_modules/$package/bin/bun" /src/bun

FROM ${BASE_IMAGE}
COPY --from=bun /src/bun /usr/local/bin/
COPY *.mjs /opt/appyard/
# A new volume takes its folders and their owner from the image.
RUN install -d -o app -g app /store /store/trees
