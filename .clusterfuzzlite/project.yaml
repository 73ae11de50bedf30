language: rust
fuzzing_engines:
  - libfuzzer
sanitizers:
  - address
