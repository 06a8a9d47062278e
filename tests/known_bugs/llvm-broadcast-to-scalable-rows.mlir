// RUN: mlir-opt-22 %s --allow-unregistered-dialect --convert-vector-to-llvm
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --convert-vector-to-llvm
// release: 22
// seed: 1
// input: [[1, 1]] : vector<1x2xi2>
// expected: [[1, 1], [1, 1], [1, 1], [1, 1]] : vector<[2]x2xi2>
// actual: [[1, 1], [1, 1], [poison, poison], [poison, poison]] : vector<[2]x2xi2>
// detail: lane [2, 0] of result 0 is 1 in the input and poison in the output
// detail: vscale is 2
//
// before: func.func @f(%arg0: vector<1x2xi2>) -> vector<[2]x2xi2> {
// before:   %0 = vector.broadcast %arg0 : vector<1x2xi2> to vector<[2]x2xi2>
// before:   return %0 : vector<[2]x2xi2>
// before: }
//
// after: func.func @f(%arg0: vector<1x2xi2>) -> vector<[2]x2xi2> {
// after:   %0 = builtin.unrealized_conversion_cast %arg0 : vector<1x2xi2> to !llvm.array<1 x vector<2xi2>>
// after:   %1 = ub.poison : vector<[2]x2xi2>
// after:   %2 = llvm.extractvalue %0[0] : !llvm.array<1 x vector<2xi2>> 
// after:   %3 = vector.insert %2, %1 [0] : vector<2xi2> into vector<[2]x2xi2>
// after:   %4 = vector.insert %2, %3 [1] : vector<2xi2> into vector<[2]x2xi2>
// after:   return %4 : vector<[2]x2xi2>
// after: }
//
// after-generic: "func.func"() <{function_type = (vector<1x2xi2>) -> vector<[2]x2xi2>, sym_name = "f"}> ({
// after-generic: ^bb0(%arg0: vector<1x2xi2>):
// after-generic:   %0 = "builtin.unrealized_conversion_cast"(%arg0) : (vector<1x2xi2>) -> !llvm.array<1 x vector<2xi2>>
// after-generic:   %1 = "ub.poison"() <{value = #ub.poison}> : () -> vector<[2]x2xi2>
// after-generic:   %2 = "llvm.extractvalue"(%0) <{position = array<i64: 0>}> : (!llvm.array<1 x vector<2xi2>>) -> vector<2xi2>
// after-generic:   %3 = "vector.insert"(%2, %1) <{static_position = array<i64: 0>}> : (vector<2xi2>, vector<[2]x2xi2>) -> vector<[2]x2xi2>
// after-generic:   %4 = "vector.insert"(%2, %3) <{static_position = array<i64: 1>}> : (vector<2xi2>, vector<[2]x2xi2>) -> vector<[2]x2xi2>
// after-generic:   "func.return"(%4) : (vector<[2]x2xi2>) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
^bb0(%arg0: vector<1x2xi2>):
  %0 = "vector.broadcast"(%arg0) : (vector<1x2xi2>) -> vector<[2]x2xi2>
  "func.return"(%0) : (vector<[2]x2xi2>) -> ()
}) {function_type = (vector<1x2xi2>) -> vector<[2]x2xi2>, sym_name = "f"} : () -> ()
