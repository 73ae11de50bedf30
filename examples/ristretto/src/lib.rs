//! Your compiler would be here. Ristretto's comes from the registry, unmodified, and its target is in `fuzz/`.
