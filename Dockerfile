# Run `make build` first: the image holds only its output.
FROM node:24-slim
LABEL org.opencontainers.image.title="Kafka Gatekeeper" \
      org.opencontainers.image.licenses="Apache-2.0"

COPY LICENSE package.json /opt/kafka-gatekeeper/
COPY dist /opt/kafka-gatekeeper/dist
ENV PATH=/opt/kafka-gatekeeper/dist/bin:$PATH NODE_ENV=production

# A number, so that Kubernetes can tell that it is not root.
USER 1000:1000
ENTRYPOINT ["node", "/opt/kafka-gatekeeper/dist/kafka-gatekeeper.js"]
CMD ["--help"]
