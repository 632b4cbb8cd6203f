# From the top of the checkout: docker build -f docker/Dockerfile -t nightjar .
FROM debian:13-slim AS build
WORKDIR /src
COPY . .
RUN ./run package && mv build/nightjar_*.deb /nightjar.deb

FROM debian:13-slim
COPY --from=build /nightjar.deb /tmp/nightjar.deb
# The user is made first, so that its id is the same in every image and volumes stay writable.
RUN useradd --uid 10001 --user-group --home-dir /var/lib/nightjar --shell /usr/sbin/nologin nightjar \
 && apt-get update \
 && apt-get install -y --no-install-recommends /tmp/nightjar.deb curl \
 && rm -rf /tmp/nightjar.deb /var/lib/apt/lists/*
USER 10001
ENV NIGHTJAR_CONFIG=/etc/nightjar/nightjar.toml
VOLUME /var/lib/nightjar
EXPOSE 8080
HEALTHCHECK --start-period=60s CMD ["curl", "--fail", "--silent", "--noproxy", "*", "http://127.0.0.1:8080/readyz"]
ENTRYPOINT ["nightjar"]
CMD ["serve"]
