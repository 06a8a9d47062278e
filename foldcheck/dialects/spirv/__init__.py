"""The `spirv` dialect, by the SPIR-V specification and its GLSL and OpenCL instruction sets."""
