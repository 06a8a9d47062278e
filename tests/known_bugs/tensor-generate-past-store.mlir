// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 5
// input: 1 : index
// input: [2] : memref<1xindex>
// input: 0 : index
// input: [2] : memref<1xindex>
// input: 0 : index
// input: 0 : index
// expected: 2 : index
// actual: 1 : index
// detail: argument 3 starts at the first element of argument 1
// note: the first wrong step is by the pattern ExtractFromTensorGenerate
//
// before: func.func @f(%arg0: index, %arg1: memref<1xindex>, %arg2: index, %arg3: memref<1xindex>, %arg4: index, %arg5: index) -> index {
// before:   %generated = tensor.generate  {
// before:   ^bb0(%arg6: index):
// before:     %0 = memref.load %arg3[%arg4] : memref<1xindex>
// before:     tensor.yield %0 : index
// before:   } : tensor<1xindex>
// before:   memref.store %arg0, %arg1[%arg5] : memref<1xindex>
// before:   %extracted = tensor.extract %generated[%arg2] : tensor<1xindex>
// before:   return %extracted : index
// before: }
//
// after: func.func @f(%arg0: index, %arg1: memref<1xindex>, %arg2: index, %arg3: memref<1xindex>, %arg4: index, %arg5: index) -> index {
// after:   memref.store %arg0, %arg1[%arg5] : memref<1xindex>
// after:   %0 = memref.load %arg3[%arg4] : memref<1xindex>
// after:   return %0 : index
// after: }
//
// after-generic: "func.func"() <{function_type = (index, memref<1xindex>, index, memref<1xindex>, index, index) -> index, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: index, %arg1: memref<1xindex>, %arg2: index, %arg3: memref<1xindex>, %arg4: index, %arg5: index):
// after-generic:   "memref.store"(%arg0, %arg1, %arg5) : (index, memref<1xindex>, index) -> ()
// after-generic:   %0 = "memref.load"(%arg3, %arg4) : (memref<1xindex>, index) -> index
// after-generic:   "func.return"(%0) : (index) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: index, %arg1: memref<1xindex>, %arg2: index, %arg3: memref<1xindex>, %arg4: index, %arg5: index):
  %0 = "tensor.generate"() ({
  ^bb0(%arg6: index):
    %1 = "memref.load"(%arg3, %arg4) : (memref<1xindex>, index) -> index
    "tensor.yield"(%1) : (index) -> ()
  }) : () -> tensor<1xindex>
  "memref.store"(%arg0, %arg1, %arg5) : (index, memref<1xindex>, index) -> ()
  %2 = "tensor.extract"(%0, %arg2) : (tensor<1xindex>, index) -> index
  "func.return"(%2) : (index) -> ()
}) {function_type = (index, memref<1xindex>, index, memref<1xindex>, index, index) -> index, sym_name = "f"} : () -> ()
