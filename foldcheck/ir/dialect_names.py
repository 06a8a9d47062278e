"""The dialects that every build of MLIR registers, whether or not foldcheck knows their ops."""

_NAMES = """acc affine amdgpu amx arith arm_neon arm_sme arm_sve async bufferization builtin cf
complex dlti emitc func gpu index linalg llvm math memref mesh ml_program mpi nvgpu nvvm omp ptr
quant rocdl scf shape shard smt sparse_tensor spirv tensor tosa transform ub vector x86vector
xegpu"""
MLIR_DIALECTS = frozenset(_NAMES.split())
