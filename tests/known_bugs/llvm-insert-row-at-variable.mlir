// RUN: mlir-opt-22 %s --allow-unregistered-dialect --convert-vector-to-llvm
//
// foldcheck-format: 1
// kind: crash
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --convert-vector-to-llvm
// release: 22
// seed: 101
// reason: the engine died of SIGSEGV in mlir::ConversionPattern::dispatchTo1To1
// key: mlir::IntegerAttr::getInt < mlir::vector::getAsIntegers < +b71 < mlir::ConversionPattern::dispatchTo1To1
//
// before: func.func @f(%arg0: vector<1xindex>, %arg1: vector<1x1xindex>, %arg2: index) -> vector<1x1xindex> {
// before:   %0 = vector.insert %arg0, %arg1 [%arg2] : vector<1xindex> into vector<1x1xindex>
// before:   return %0 : vector<1x1xindex>
// before: }

"func.func"() ({
^bb0(%arg0: vector<1xindex>, %arg1: vector<1x1xindex>, %arg2: index):
  %0 = "vector.insert"(%arg0, %arg1, %arg2) {static_position = array<i64: -9223372036854775808>} : (vector<1xindex>, vector<1x1xindex>, index) -> vector<1x1xindex>
  "func.return"(%0) : (vector<1x1xindex>) -> ()
}) {function_type = (vector<1xindex>, vector<1x1xindex>, index) -> vector<1x1xindex>, sym_name = "f"} : () -> ()
