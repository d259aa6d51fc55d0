FROM python:3.11.13-slim-bookworm AS base

FROM base AS build
RUN python -m venv /opt/denyut
ENV PATH=/opt/denyut/bin:$PATH
WORKDIR /source
COPY pyproject.toml constraints.txt README.md ./
COPY shared shared
COPY services services
RUN --mount=type=cache,target=/root/.cache/pip pip install -c constraints.txt ".[kafka]"
# The two builds of onnxruntime install the same files, so one must go before the other comes.
ARG GPU=""
RUN --mount=type=cache,target=/root/.cache/pip if [ -n "$GPU" ]; then \
    pinned=$(sed -n 's/^onnxruntime==//p' constraints.txt) \
    && pip uninstall -y onnxruntime && pip install "onnxruntime-gpu[cuda,cudnn]==$pinned"; fi

FROM base
# A new volume on /data takes this folder's owner.
RUN useradd --uid 10001 --user-group --create-home denyut \
    && install -d -o denyut -g denyut /data
COPY --from=build /opt/denyut /opt/denyut
ENV PATH=/opt/denyut/bin:$PATH PYTHONUNBUFFERED=1 DENYUT_DATA=/data
USER 10001:10001
WORKDIR /data
CMD ["denyut", "--help"]
