# localstripe, a stateful stand-in for Stripe's API and its script.
ARG PYTHON_IMAGE
ARG SERVICE_IMAGE
FROM ${SERVICE_IMAGE} AS service

FROM ${PYTHON_IMAGE} AS packages
COPY host /host
RUN PIP_CERT=/host/ca.pem PIP_CONFIG_FILE=/host/pip.conf \
      pip install --quiet localstripe==1.15.10 aiohttp==3.14.5 python-dateutil==2.9.0.post0

FROM ${PYTHON_IMAGE}
COPY --from=packages /opt/venv /opt/venv
COPY --from=service /opt/appyard /opt/appyard
COPY main.mjs server.py additions.js /opt/appyard/
