# One image for the worker, the page, ingest and MLflow. See docs/deployment.md.
FROM python:3.14-slim AS build
RUN pip install --no-cache-dir uv
WORKDIR /source
COPY pyproject.toml constraints.txt ./
RUN uv venv /opt/voice-rag \
    && uv pip install --python /opt/voice-rag --no-cache --compile-bytecode -r pyproject.toml -c constraints.txt
COPY . .
RUN uv pip install --python /opt/voice-rag --no-cache --compile-bytecode --no-deps .

FROM python:3.14-slim
RUN useradd --create-home --uid 1000 agent && install -d -o agent /data /cache
COPY --from=build /opt/voice-rag /opt/voice-rag
ENV PATH=/opt/voice-rag/bin:$PATH \
    PYTHONUNBUFFERED=1 \
    VOICE_RAG_HOME=/data \
    VOICE_RAG_HOST=0.0.0.0 \
    XDG_CACHE_HOME=/cache
USER agent
WORKDIR /data
# The default models go into the image, so that a new worker downloads nothing.
RUN voice-rag prepare && rm -rf /cache/huggingface
EXPOSE 8080 8081
ENTRYPOINT ["voice-rag"]
CMD ["start"]
