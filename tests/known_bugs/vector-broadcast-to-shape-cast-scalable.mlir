// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: invalid
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// reason: the output fails the verifier: 'vector.shape_cast' op has different number of scalable dims at source (0) and result (1)
// key: 'vector.shape_cast' op has different number of scalable dims at source _
// note: the first wrong step is by the pattern ShapeCastBroadcastFolder
//
// before: func.func @f(%arg0: vector<i2>) -> vector<1x[1]xi2> {
// before:   %0 = vector.broadcast %arg0 : vector<i2> to vector<[1]x1xi2>
// before:   %1 = vector.shape_cast %0 : vector<[1]x1xi2> to vector<1x[1]xi2>
// before:   return %1 : vector<1x[1]xi2>
// before: }
//
// after: func.func @f(%arg0: vector<i2>) -> vector<1x[1]xi2> {
// after:   %0 = vector.shape_cast %arg0 : vector<i2> -> vector<1x[1]xi2>
// after:   return %0 : vector<1x[1]xi2>
// after: }

"func.func"() ({
^bb0(%arg0: vector<i2>):
  %0 = "vector.broadcast"(%arg0) : (vector<i2>) -> vector<[1]x1xi2>
  %1 = "vector.shape_cast"(%0) : (vector<[1]x1xi2>) -> vector<1x[1]xi2>
  "func.return"(%1) : (vector<1x[1]xi2>) -> ()
}) {function_type = (vector<i2>) -> vector<1x[1]xi2>, sym_name = "f"} : () -> ()
