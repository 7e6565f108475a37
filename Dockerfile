# The engine, for docker-compose.yml.
FROM python:3.11-slim

RUN --mount=type=bind,target=/source \
    pip install --no-cache-dir --constraint /source/constraints.txt /source \
    && useradd --create-home kgreason \
    && install --directory --owner kgreason /home/kgreason/.cache

USER kgreason
WORKDIR /home/kgreason
EXPOSE 8000
CMD ["kgreason", "serve", "--host", "0.0.0.0"]
