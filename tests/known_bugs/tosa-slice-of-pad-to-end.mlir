// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 41
// culprit: folder tosa.slice
// input: [[0, 0, 2, 1]] : tensor<1x4xi8>
// input: [0] : tensor<1xi8>
// expected: [[0, 0, 0, 0, 0]] : tensor<1x5xi8>
// actual: [[0, 0, 2, 1, 0]] : tensor<1x5xi8>
// detail: lane [0, 2] of result 0 is 0 in the input and 2 in the output
//
// before-value: %0 = tosa.const_shape -> <value 29>
// before-value: %1 = tosa.pad -> [[0, 0, 2, 1, 0], [0, 0, 0, 0, 0], [0, 0, 0, 0, 0]]
// before-value: %2 = tosa.const_shape -> <value 18>
// before-value: %3 = tosa.const_shape -> <value 30>
// before-value: %4 = tosa.slice -> [[0, 0, 0, 0, 0]]
//
// after-value: %0 = tosa.const_shape -> <value 31>
// after-value: %1 = tosa.pad -> [[0, 0, 2, 1, 0]]
//
// before: func.func @f(%arg0: tensor<1x4xi8>, %arg1: tensor<1xi8>) -> tensor<1x5xi8> {
// before:   %0 = tosa.const_shape  {values = dense<[0, 2, 0, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
// before:   %1 = tosa.pad %arg0, %0, %arg1 : (tensor<1x4xi8>, !tosa.shape<4>, tensor<1xi8>) -> tensor<3x5xi8>
// before:   %2 = tosa.const_shape  {values = dense<[2, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
// before:   %3 = tosa.const_shape  {values = dense<[-1, 5]> : tensor<2xindex>} : () -> !tosa.shape<2>
// before:   %4 = tosa.slice %1, %2, %3 : (tensor<3x5xi8>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x5xi8>
// before:   return %4 : tensor<1x5xi8>
// before: }
//
// after: func.func @f(%arg0: tensor<1x4xi8>, %arg1: tensor<1xi8>) -> tensor<1x5xi8> {
// after:   %0 = tosa.const_shape  {values = dense<[0, 0, 0, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
// after:   %1 = tosa.pad %arg0, %0, %arg1 : (tensor<1x4xi8>, !tosa.shape<4>, tensor<1xi8>) -> tensor<1x5xi8>
// after:   return %1 : tensor<1x5xi8>
// after: }
//
// after-generic: "func.func"() <{function_type = (tensor<1x4xi8>, tensor<1xi8>) -> tensor<1x5xi8>, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: tensor<1x4xi8>, %arg1: tensor<1xi8>):
// after-generic:   %0 = "tosa.const_shape"() <{values = dense<[0, 0, 0, 1]> : tensor<4xindex>}> : () -> !tosa.shape<4>
// after-generic:   %1 = "tosa.pad"(%arg0, %0, %arg1) : (tensor<1x4xi8>, !tosa.shape<4>, tensor<1xi8>) -> tensor<1x5xi8>
// after-generic:   "func.return"(%1) : (tensor<1x5xi8>) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: tensor<1x4xi8>, %arg1: tensor<1xi8>):
  %0 = "tosa.const_shape"() {values = dense<[0, 2, 0, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %1 = "tosa.pad"(%arg0, %0, %arg1) : (tensor<1x4xi8>, !tosa.shape<4>, tensor<1xi8>) -> tensor<3x5xi8>
  %2 = "tosa.const_shape"() {values = dense<[2, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %3 = "tosa.const_shape"() {values = dense<[-1, 5]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %4 = "tosa.slice"(%1, %2, %3) : (tensor<3x5xi8>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x5xi8>
  "func.return"(%4) : (tensor<1x5xi8>) -> ()
}) {function_type = (tensor<1x4xi8>, tensor<1xi8>) -> tensor<1x5xi8>, sym_name = "f"} : () -> ()
