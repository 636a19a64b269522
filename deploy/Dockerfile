# From the root of the repository: docker build -f deploy/Dockerfile -t topicwire .
FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/topicwire \
    && /opt/topicwire/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source

FROM python:3.11-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends wordnet-base \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home --home-dir /data topicwire
COPY --from=build /opt/topicwire /opt/topicwire
# The compiled kernels are kept with the state, so only a first start compiles.
ENV PATH=/opt/topicwire/bin:$PATH HOME=/data TOPICWIRE_STATE=/data/state NUMBA_CACHE_DIR=/data/kernels
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8760
ENTRYPOINT ["topicwire"]
# Beyond loopback it starts only with TOPICWIRE_TOKEN or TOPICWIRE_READ_TOKEN.
CMD ["run", "--listen", "0.0.0.0:8760"]
