# From the repository's root:
#   docker build -f k8s/Dockerfile -t drover .
#   docker build -f k8s/Dockerfile -t drover-devices --target devices .
#   docker build -f k8s/Dockerfile -t drover-emulators --target emulators --build-arg ACCEPT_ANDROID_LICENSES=yes .

FROM rust:1.100-trixie AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry --mount=type=cache,target=/source/target \
    cargo build --release --locked --bin coord && cp target/release/coord /coord

# The JDK is the VM named `default`, and the compiler for ART's programs. Other VMs come from the store.
# Maven fetches the jars of the jvm device.
FROM debian:trixie-slim AS runtime
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates openjdk-25-jdk-headless \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --home-dir /tmp drover
COPY --from=maven:3.10 /usr/share/maven /opt/maven
ENV PATH=$PATH:/opt/maven/bin
COPY --from=build /coord /usr/local/bin/coord
CMD ["coord", "--help"]

FROM runtime AS devices
RUN apt-get update \
    && apt-get install -y --no-install-recommends aapt adb android-framework-res apksigner zipalign \
    && rm -rf /var/lib/apt/lists/*
COPY k8s/device-worker /usr/local/bin/device-worker

# Google's emulator and system image come under the Android SDK's licences, which whoever builds this accepts.
FROM runtime AS emulators
ARG ACCEPT_ANDROID_LICENSES=no
ARG SYSTEM_IMAGE="system-images;android-34;google_apis;x86_64"
ENV ANDROID_HOME=/opt/android SYSTEM_IMAGE=$SYSTEM_IMAGE DROVER_U2_JAR=/opt/u2/uiautomator2/assets/u2.jar
ENV PATH=$PATH:$ANDROID_HOME/cmdline-tools/latest/bin:$ANDROID_HOME/platform-tools
ADD https://dl.google.com/android/repository/commandlinetools-linux-11076708_latest.zip /tmp/tools.zip
RUN test "$ACCEPT_ANDROID_LICENSES" = yes \
    && apt-get update \
    && apt-get install -y --no-install-recommends libgl1 libnss3 libpulse0 libx11-xcb1 libxkbfile1 python3-pip unzip \
    && unzip -q /tmp/tools.zip -d /tmp && mkdir -p $ANDROID_HOME/cmdline-tools \
    && mv /tmp/cmdline-tools $ANDROID_HOME/cmdline-tools/latest \
    && yes | sdkmanager --install emulator platform-tools "$SYSTEM_IMAGE" \
    && pip install --no-deps --target /opt/u2 uiautomator2==3.7.1 \
    && rm -rf /var/lib/apt/lists/* /tmp/tools.zip
RUN echo no | avdmanager create avd --name base --package "$SYSTEM_IMAGE" --device pixel_5

FROM runtime
USER 10001
