# The image for `isolation: docker`. Build it with `forge image build`.
# For other languages, start a Dockerfile of your own from this image, and name the result in `worker_image`.
FROM node:22-bookworm-slim

RUN apt-get update \
 && apt-get install -y --no-install-recommends \
      build-essential ca-certificates cmake curl git procps python3 python3-pip python3-pytest python3-venv ripgrep \
 && rm -rf /var/lib/apt/lists/*

RUN npm install --global --force opencode-ai@1 pnpm@10 \
 && npm cache clean --force

USER 65534:65534
