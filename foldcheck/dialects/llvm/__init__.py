"""LLVM's instructions and intrinsics, as its language reference describes them."""
