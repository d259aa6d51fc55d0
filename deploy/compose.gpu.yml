# Gives each classifier an NVIDIA GPU, and an image with CUDA. See docs/deployment.md.
services:
  classifier:
    build:
      args: { GPU: "1" }
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]
