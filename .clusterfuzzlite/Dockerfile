FROM gcr.io/oss-fuzz-base/base-builder-rust

# The image's own scripts rely on its pinned nightly, which may be older than our minimum. So only build.sh switches.
ENV FUZZ_TOOLCHAIN=1.95.0
RUN rustup toolchain install "$FUZZ_TOOLCHAIN" --profile minimal

COPY . $SRC/jitfuzz
COPY .clusterfuzzlite/build.sh $SRC/
WORKDIR $SRC/jitfuzz
