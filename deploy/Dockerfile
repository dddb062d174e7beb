# From the project's root: docker build -f deploy/Dockerfile -t gatework .
FROM node:26-bookworm-slim AS build
WORKDIR /opt/gatework
COPY package.json package-lock.json tsconfig.json ./
COPY scripts scripts
COPY src src
COPY web web
RUN npm ci && npm prune --omit=dev --ignore-scripts

FROM node:26-bookworm-slim
# tini reaps what steps leave behind. Add here whatever your commands need.
RUN apt-get update && apt-get install -y --no-install-recommends bubblewrap ca-certificates poppler-utils socat tini && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/gatework/package.json /opt/gatework/
COPY --from=build /opt/gatework/node_modules /opt/gatework/node_modules
COPY --from=build /opt/gatework/dist /opt/gatework/dist
COPY examples /opt/gatework/examples
RUN ln -s /opt/gatework/dist/cli/main.js /usr/local/bin/gatework
USER node
WORKDIR /home/node
ENTRYPOINT ["tini", "--", "gatework"]
CMD ["serve"]
