# From the repository's root:
#   docker build -f k8s/Dockerfile -t drover .
#   docker build -f k8s/Dockerfile -t drover-devices --target devices .

FROM rust:1.95-trixie AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry --mount=type=cache,target=/source/target \
    cargo build --release --locked --bin coord && cp target/release/coord /coord

# The JDK is the VM named `default`, and the compiler for ART's programs. Other VMs come from the store.
FROM debian:trixie-slim AS runtime
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates default-jdk-headless \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --home-dir /tmp drover
COPY --from=build /coord /usr/local/bin/coord
CMD ["coord", "--help"]

FROM runtime AS devices
RUN apt-get update \
    && apt-get install -y --no-install-recommends aapt adb android-framework-res apksigner zipalign \
    && rm -rf /var/lib/apt/lists/*
COPY k8s/device-worker /usr/local/bin/device-worker

FROM runtime
USER 10001
