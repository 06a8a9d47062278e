// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 526629
// reason: the output fails the verifier: 'vector.extract' op mismatch between dynamic and static positions (kDynamic marker but no corresponding dynamic position) -- this can only happen due to an incorrect fold/rewrite
// key: 'vector.extract' op mismatch between dynamic and static positions _ -- this can only happen due to an incorrect fold/rewrite
// note: the first wrong step is by the pattern FromElementsToShapeCast
//
// before: func.func @f(%arg0: vector<2x1x2xindex>, %arg1: index, %arg2: index, %arg3: index, %arg4: index) -> vector<2x1x1xindex> {
// before:   %0 = vector.extract %arg0[%arg3, %arg1, 0] : index from vector<2x1x2xindex>
// before:   %1 = vector.extract %arg0[%arg2, %arg4, 1] : index from vector<2x1x2xindex>
// before:   %2 = vector.from_elements %0, %1 : vector<2x1x1xindex>
// before:   return %2 : vector<2x1x1xindex>
// before: }
//
// after: func.func @f(%arg0: vector<2x1x2xindex>, %arg1: index, %arg2: index, %arg3: index, %arg4: index) -> vector<2x1x1xindex> {
// after:   %0 = vector.extract %arg0 {static_position = array<i64: -9223372036854775808, -9223372036854775808>} : vector<2x1x2xindex> -> vector<2xindex>
// after:   %1 = vector.shape_cast %0 : vector<2xindex> -> vector<2x1x1xindex>
// after:   return %1 : vector<2x1x1xindex>
// after: }

"func.func"() ({
^bb0(%arg0: vector<2x1x2xindex>, %arg1: index, %arg2: index, %arg3: index, %arg4: index):
  %0 = "vector.extract"(%arg0, %arg3, %arg1) {static_position = array<i64: -9223372036854775808, -9223372036854775808, 0>} : (vector<2x1x2xindex>, index, index) -> index
  %1 = "vector.extract"(%arg0, %arg2, %arg4) {static_position = array<i64: -9223372036854775808, -9223372036854775808, 1>} : (vector<2x1x2xindex>, index, index) -> index
  %2 = "vector.from_elements"(%0, %1) : (index, index) -> vector<2x1x1xindex>
  "func.return"(%2) : (vector<2x1x1xindex>) -> ()
}) {function_type = (vector<2x1x2xindex>, index, index, index, index) -> vector<2x1x1xindex>, sym_name = "f"} : () -> ()
