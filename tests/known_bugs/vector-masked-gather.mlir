// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 526629
// reason: the output fails the verifier: 'vector.mask' op expects a MaskableOpInterface within the mask region
// key: 'vector.mask' op expects a MaskableOpInterface within the mask region
// note: the first wrong step is by the pattern FoldContiguousGather
//
// before: func.func @f(%arg0: memref<1xi2>, %arg1: vector<1xi1>, %arg2: index, %arg3: vector<1xi2>, %arg4: vector<1xi1>) -> vector<1xi2> {
// before:   %0 = vector.step : vector<1xindex>
// before:   %1 = vector.mask %arg4 { vector.gather %arg0[%arg2] [%0], %arg1, %arg3 : memref<1xi2>, vector<1xindex>, vector<1xi1>, vector<1xi2> into vector<1xi2> } : vector<1xi1> -> vector<1xi2>
// before:   return %1 : vector<1xi2>
// before: }
//
// after: func.func @f(%arg0: memref<1xi2>, %arg1: vector<1xi1>, %arg2: index, %arg3: vector<1xi2>, %arg4: vector<1xi1>) -> vector<1xi2> {
// after:   %0 = vector.mask %arg4 : vector<1xi1> -> vector<1xi2> {
// after:     %1 = vector.maskedload %arg0, %arg2, %arg1, %arg3 : (memref<1xi2>, index, vector<1xi1>, vector<1xi2>) -> vector<1xi2>
// after:     vector.yield %1 : vector<1xi2>
// after:   }
// after:   return %0 : vector<1xi2>
// after: }

"func.func"() ({
^bb0(%arg0: memref<1xi2>, %arg1: vector<1xi1>, %arg2: index, %arg3: vector<1xi2>, %arg4: vector<1xi1>):
  %0 = "vector.step"() : () -> vector<1xindex>
  %1 = "vector.mask"(%arg4) ({
    %2 = "vector.gather"(%arg0, %arg2, %0, %arg1, %arg3) : (memref<1xi2>, index, vector<1xindex>, vector<1xi1>, vector<1xi2>) -> vector<1xi2>
    "vector.yield"(%2) : (vector<1xi2>) -> ()
  }) : (vector<1xi1>) -> vector<1xi2>
  "func.return"(%1) : (vector<1xi2>) -> ()
}) {function_type = (memref<1xi2>, vector<1xi1>, index, vector<1xi2>, vector<1xi1>) -> vector<1xi2>, sym_name = "f"} : () -> ()
