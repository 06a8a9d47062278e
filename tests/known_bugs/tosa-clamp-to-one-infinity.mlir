// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 12
// culprit: pattern ClampIsNoOp
// culprit-op: tosa.clamp
// input: 1.0 (0x3F80) : tensor<bf16>
// expected: -inf (0xFF80) : tensor<bf16>
// actual: 1.0 (0x3F80) : tensor<bf16>
// detail: lane [] of result 0 is -inf (0xFF80) in the input and 1.0 (0x3F80) in the output
//
// before-value: %0 = tosa.clamp -> -inf
//
// before: func.func @f(%arg0: tensor<bf16>) -> tensor<bf16> {
// before:   %0 = tosa.clamp %arg0 {max_val = 0xFF80 : bf16, min_val = 0xFF80 : bf16} : (tensor<bf16>) -> tensor<bf16>
// before:   return %0 : tensor<bf16>
// before: }
//
// after: func.func @f(%arg0: tensor<bf16>) -> tensor<bf16> {
// after:   return %arg0 : tensor<bf16>
// after: }
//
// after-generic: "func.func"() <{function_type = (tensor<bf16>) -> tensor<bf16>, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: tensor<bf16>):
// after-generic:   "func.return"(%arg0) : (tensor<bf16>) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: tensor<bf16>):
  %0 = "tosa.clamp"(%arg0) {min_val = 0xFF80 : bf16, max_val = 0xFF80 : bf16} : (tensor<bf16>) -> tensor<bf16>
  "func.return"(%0) : (tensor<bf16>) -> ()
}) {function_type = (tensor<bf16>) -> tensor<bf16>, sym_name = "f"} : () -> ()
