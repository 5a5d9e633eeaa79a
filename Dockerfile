# Any image with Go 1.26, a shell and CA certificates can build this.
ARG BUILDER_IMAGE=golang:1.26

FROM --platform=$BUILDPLATFORM ${BUILDER_IMAGE} AS build
WORKDIR /src
COPY . .
ARG TARGETARCH
ARG VERSION=dev
ARG REVISION=unknown
RUN CGO_ENABLED=0 GOOS=linux GOARCH=$TARGETARCH go build -trimpath -buildvcs=false -o /cozystack-exporter \
      -ldflags "-s -w -X github.com/prometheus/common/version.Version=$VERSION -X github.com/prometheus/common/version.Revision=$REVISION" .

FROM --platform=linux/$TARGETARCH scratch
ARG VERSION=dev
ARG REVISION=unknown
LABEL org.opencontainers.image.title=cozystack-exporter \
      org.opencontainers.image.version=$VERSION \
      org.opencontainers.image.revision=$REVISION
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /cozystack-exporter /
USER 65534:65534
EXPOSE 19642
ENTRYPOINT ["/cozystack-exporter"]
