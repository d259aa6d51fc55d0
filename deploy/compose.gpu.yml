# Gives each classifier an NVIDIA GPU. The SVM does not use one; see docs/deployment.md.
services:
  classifier:
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]
