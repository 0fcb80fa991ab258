# Mailpit, as conda-forge builds it.
ARG PYTHON_IMAGE
ARG SERVICE_IMAGE
FROM ${PYTHON_IMAGE} AS download
WORKDIR /src
COPY host host
COPY download.py .
ENV SSL_CERT_FILE=/src/host/ca.pem PIP_CERT=/src/host/ca.pem PIP_CONFIG_FILE=/src/host/pip.conf
RUN pip install --quiet py-rattler==0.30.0 && python download.py mailpit=1.30.1

FROM ${SERVICE_IMAGE}
COPY --from=download /src/prefix/bin/mailpit /usr/local/bin/
COPY main.mjs /opt/appyard/
