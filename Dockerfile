FROM rust:1.95-bookworm AS build
WORKDIR /src
COPY . .
RUN cargo install --locked --path . --root /out

FROM debian:bookworm-slim
# With git, a plan names its commit and warns of uncommitted config.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates git \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 tfmend \
    && install --directory --mode 1777 /runs
COPY --from=build /out/bin/tfmend /usr/local/bin/
USER 1000
# Mount a volume here, or resume and undo lose their journals with the container.
ENV TFMEND_HOME=/runs
WORKDIR /infra
ENTRYPOINT ["tfmend"]
