//! The Java class file format: reader, writer, decoder, verifier and disassembler.
