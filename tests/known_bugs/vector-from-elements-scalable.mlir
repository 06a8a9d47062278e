// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 354330
// reason: the output fails the verifier: 'vector.shape_cast' op has different number of scalable dims at source (1) and result (0)
// key: 'vector.shape_cast' op has different number of scalable dims at source _
// note: the first wrong step is by the pattern FromElementsToShapeCast
//
// before: func.func @f(%arg0: vector<[3]xi2>) -> vector<3xi2> {
// before:   %0 = vector.extract %arg0[0] : i2 from vector<[3]xi2>
// before:   %1 = vector.extract %arg0[1] : i2 from vector<[3]xi2>
// before:   %2 = vector.extract %arg0[2] : i2 from vector<[3]xi2>
// before:   %3 = vector.from_elements %0, %1, %2 : vector<3xi2>
// before:   return %3 : vector<3xi2>
// before: }
//
// after: func.func @f(%arg0: vector<[3]xi2>) -> vector<3xi2> {
// after:   %0 = vector.shape_cast %arg0 : vector<[3]xi2> -> vector<3xi2>
// after:   return %0 : vector<3xi2>
// after: }

"func.func"() ({
^bb0(%arg0: vector<[3]xi2>):
  %0 = "vector.extract"(%arg0) <{static_position = array<i64: 0>}> : (vector<[3]xi2>) -> i2
  %1 = "vector.extract"(%arg0) {static_position = array<i64: 1>} : (vector<[3]xi2>) -> i2
  %2 = "vector.extract"(%arg0) {static_position = array<i64: 2>} : (vector<[3]xi2>) -> i2
  %3 = "vector.from_elements"(%0, %1, %2) : (i2, i2, i2) -> vector<3xi2>
  "func.return"(%3) : (vector<3xi2>) -> ()
}) {function_type = (vector<[3]xi2>) -> vector<3xi2>, sym_name = "f"} : () -> ()
