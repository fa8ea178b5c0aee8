FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /erpclerk ./cmd/erpclerk

FROM node:20-bookworm-slim
RUN apt-get update && apt-get install -y --no-install-recommends \
      ca-certificates chromium-headless-shell chromium-sandbox fontconfig fonts-dejavu-core fonts-wqy-microhei tini \
    && rm -rf /var/lib/apt/lists/*
COPY --from=build /erpclerk /usr/local/bin/
LABEL io.modelcontextprotocol.server.name=io.github.erpclerk/erpclerk
USER node
# doctor fetches the browser driver into the image. It cannot start the sandbox during a build, so its verdict is not used.
RUN erpclerk doctor --data /tmp/doctor; rm -rf /tmp/doctor ~/.config/erpclerk-key && test -d ~/.cache/ms-playwright-go && mkdir ~/state
ENV XDG_DATA_HOME=/home/node/state/data XDG_CONFIG_HOME=/home/node/state/config
VOLUME /home/node/state
ENTRYPOINT ["tini", "--", "erpclerk"]
CMD ["serve"]
