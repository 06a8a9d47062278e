// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 41
// culprit: folder tosa.mul
// expected: [-1] : tensor<1xi32>
// actual: [255] : tensor<1xi32>
// detail: lane [0] of result 0 is -1 in the input and 255 in the output
//
// before-value: %0 = tosa.const -> [1]
// before-value: %1 = tosa.const -> [-1]
// before-value: %2 = tosa.const -> [0]
// before-value: %3 = tosa.mul -> [-1]
//
// after-value: %0 = tosa.const -> [255]
//
// before: func.func @f() -> tensor<1xi32> {
// before:   %0 = "tosa.const"() <{values = dense<1> : tensor<1xi8>}> : () -> tensor<1xi8>
// before:   %1 = "tosa.const"() <{values = dense<-1> : tensor<1xi8>}> : () -> tensor<1xi8>
// before:   %2 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
// before:   %3 = tosa.mul %1, %0, %2 : (tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1xi32>
// before:   return %3 : tensor<1xi32>
// before: }
//
// after: func.func @f() -> tensor<1xi32> {
// after:   %0 = "tosa.const"() <{values = dense<255> : tensor<1xi32>}> : () -> tensor<1xi32>
// after:   return %0 : tensor<1xi32>
// after: }
//
// after-generic: "func.func"() <{function_type = () -> tensor<1xi32>, sym_name = "f"}> ({
// after-generic:   %0 = "tosa.const"() <{values = dense<255> : tensor<1xi32>}> : () -> tensor<1xi32>
// after-generic:   "func.return"(%0) : (tensor<1xi32>) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
  %0 = "tosa.const"() {values = dense<1> : tensor<1xi8>} : () -> tensor<1xi8>
  %1 = "tosa.const"() {values = dense<-1> : tensor<1xi8>} : () -> tensor<1xi8>
  %2 = "tosa.const"() {values = dense<0> : tensor<1xi8>} : () -> tensor<1xi8>
  %3 = "tosa.mul"(%1, %0, %2) : (tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1xi32>
  "func.return"(%3) : (tensor<1xi32>) -> ()
}) {function_type = () -> tensor<1xi32>, sym_name = "f"} : () -> ()
