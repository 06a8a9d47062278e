// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// seed: 354330
// input: [1] : vector<1xi2>
// input: [[0]] : vector<1x1xi2>
// input: [[0]] : vector<1x1xi2>
// expected: [1] : vector<1xi2>
// actual: [0] : vector<1xi2>
// detail: lane [0] of result 0 is 1 in the input and 0 in the output
// note: the first wrong step is by the pattern CanonicalizeContractAdd<mlir::arith::AddIOp>
//
// before: #map = affine_map<(d0, d1) -> (d0, d1)>
// before: #map1 = affine_map<(d0, d1) -> (d1, d0)>
// before: #map2 = affine_map<(d0, d1) -> (d0)>
// before: func.func @f(%arg0: vector<1xi2>, %arg1: vector<1x1xi2>, %arg2: vector<1x1xi2>) -> vector<1xi2> {
// before:   %cst = arith.constant dense<0> : vector<1xi2>
// before:   %0 = vector.contract {indexing_maps = [#map, #map1, #map2], iterator_types = ["parallel", "reduction"], kind = #vector.kind<mul>} %arg2, %arg1, %cst : vector<1x1xi2>, vector<1x1xi2> into vector<1xi2>
// before:   %1 = arith.addi %arg0, %0 : vector<1xi2>
// before:   return %1 : vector<1xi2>
// before: }
//
// after: #map = affine_map<(d0, d1) -> (d0, d1)>
// after: #map1 = affine_map<(d0, d1) -> (d1, d0)>
// after: #map2 = affine_map<(d0, d1) -> (d0)>
// after: func.func @f(%arg0: vector<1xi2>, %arg1: vector<1x1xi2>, %arg2: vector<1x1xi2>) -> vector<1xi2> {
// after:   %0 = vector.contract {indexing_maps = [#map, #map1, #map2], iterator_types = ["parallel", "reduction"], kind = #vector.kind<mul>} %arg2, %arg1, %arg0 : vector<1x1xi2>, vector<1x1xi2> into vector<1xi2>
// after:   return %0 : vector<1xi2>
// after: }
//
// after-generic: "func.func"() <{function_type = (vector<1xi2>, vector<1x1xi2>, vector<1x1xi2>) -> vector<1xi2>, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: vector<1xi2>, %arg1: vector<1x1xi2>, %arg2: vector<1x1xi2>):
// after-generic:   %0 = "vector.contract"(%arg2, %arg1, %arg0) <{indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1, d0)>, affine_map<(d0, d1) -> (d0)>], iterator_types = [#vector.iterator_type<parallel>, #vector.iterator_type<reduction>], kind = #vector.kind<mul>}> : (vector<1x1xi2>, vector<1x1xi2>, vector<1xi2>) -> vector<1xi2>
// after-generic:   "func.return"(%0) : (vector<1xi2>) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: vector<1xi2>, %arg1: vector<1x1xi2>, %arg2: vector<1x1xi2>):
  %0 = "arith.constant"() {value = dense<0> : vector<1xi2>} : () -> vector<1xi2>
  %1 = "vector.contract"(%arg2, %arg1, %0) {kind = #vector.kind<mul>, indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1, d0)>, affine_map<(d0, d1) -> (d0)>], iterator_types = [#vector.iterator_type<parallel>, #vector.iterator_type<reduction>]} : (vector<1x1xi2>, vector<1x1xi2>, vector<1xi2>) -> vector<1xi2>
  %2 = "arith.addi"(%arg0, %1) : (vector<1xi2>, vector<1xi2>) -> vector<1xi2>
  "func.return"(%2) : (vector<1xi2>) -> ()
}) {function_type = (vector<1xi2>, vector<1x1xi2>, vector<1x1xi2>) -> vector<1xi2>, sym_name = "f"} : () -> ()
