# From the repository's root: docker build -f deploy/Dockerfile -t kubedelta:0.1.0 .
ARG BASE=node:22-alpine3.22

FROM ${BASE} AS build
WORKDIR /build
COPY .npmrc package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN node scripts/build.js

FROM ${BASE}
# Each is optional: only sources of its type need it. The Alpine release sets the versions, and NAME=VERSION pins one.
ARG TOOLS="git helm kustomize"
# tini reaps the processes that git leaves behind.
RUN apk add --no-cache tini ${TOOLS}
COPY --from=build /build/package.json /build/LICENSE /opt/kubedelta/
COPY --from=build /build/dist /opt/kubedelta/dist
RUN ln -s /opt/kubedelta/dist/cli.cjs /usr/local/bin/kubedelta
# The only folder that is written to, apart from any --state-dir.
ENV HOME=/tmp
USER 1000:1000
ENTRYPOINT ["tini", "--", "kubedelta"]
CMD ["--help"]
