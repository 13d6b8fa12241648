ARG BASE=python:3.11-slim

FROM $BASE AS build
WORKDIR /source
COPY requirements.lock ./
RUN python -m venv /opt/softmargin
RUN /opt/softmargin/bin/pip install --no-cache-dir --no-deps --requirement requirements.lock
COPY . ./
RUN /opt/softmargin/bin/pip install --no-cache-dir --no-deps .

FROM $BASE
RUN useradd --uid 10001 softmargin
RUN install --directory --owner 10001 /var/cache/softmargin /var/lib/softmargin
COPY --from=build /opt/softmargin /opt/softmargin
ENV PATH=/opt/softmargin/bin:$PATH
ENV NUMBA_CACHE_DIR=/var/cache/softmargin
ENV SOFTMARGIN_DATA_DIR=/var/lib/softmargin
USER 10001
WORKDIR /var/lib/softmargin
# On a processor like this one, containers then start in seconds. On another, each compiles again.
RUN softmargin compile
EXPOSE 8000
CMD ["softmargin", "serve", "--host", "0.0.0.0"]
