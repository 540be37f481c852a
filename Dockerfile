# Grades on any laptop that runs containers. See docs/laptop.md.
FROM python:3.12-slim-bookworm

# Build with --build-arg EXTRAS="[pymc]" for the assignments that use PyMC, which also need g++.
ARG EXTRAS=""
# `bayes-ex update` merges with git.
RUN apt-get update \
    && apt-get install -y --no-install-recommends git ${EXTRAS:+g++} \
    && rm -rf /var/lib/apt/lists/*

# Without Landlock, permissions are what keeps students' code from the reference and the course.
# A mounted folder's own permissions cannot be trusted, so the course goes inside root's home.
COPY . /root/bayes-ex
RUN pip install --no-cache-dir "/root/bayes-ex$EXTRAS" \
    && rm -rf /root/bayes-ex \
    && chmod 700 /root /usr/local/lib/python3.12/site-packages/bayes_ex

WORKDIR /root/course
CMD ["bash"]
