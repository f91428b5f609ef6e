"""The native engine: programs become SIMD machine code through LLVM."""
