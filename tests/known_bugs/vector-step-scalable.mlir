// RUN: mlir-opt-22 %s --allow-unregistered-dialect --canonicalize
//
// foldcheck-format: 1
// kind: wrong
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --canonicalize
// release: 22
// expected: [false, true] : vector<[1]xi1>
// actual: [false, false] : vector<[1]xi1>
// detail: lane [1] of result 0 is true in the input and false in the output
// detail: vscale is 2
// note: the first wrong step is by the pattern StepCompareFolder
//
// before: func.func @f() -> vector<[1]xi1> {
// before:   %cst = arith.constant dense<1> : vector<[1]xindex>
// before:   %0 = vector.step : vector<[1]xindex>
// before:   %1 = arith.cmpi eq, %0, %cst : vector<[1]xindex>
// before:   return %1 : vector<[1]xi1>
// before: }
//
// after: func.func @f() -> vector<[1]xi1> {
// after:   %cst = arith.constant dense<false> : vector<[1]xi1>
// after:   return %cst : vector<[1]xi1>
// after: }
//
// after-generic: "func.func"() <{function_type = () -> vector<[1]xi1>, sym_name = "f"}> ({
// after-generic:   %0 = "arith.constant"() <{value = dense<false> : vector<[1]xi1>}> : () -> vector<[1]xi1>
// after-generic:   "func.return"(%0) : (vector<[1]xi1>) -> ()
// after-generic: }) : () -> ()

"func.func"() ({
  %0 = "arith.constant"() <{value = dense<1> : vector<[1]xindex>}> : () -> vector<[1]xindex>
  %1 = "vector.step"() : () -> vector<[1]xindex>
  %2 = "arith.cmpi"(%1, %0) <{predicate = 0 : i64}> : (vector<[1]xindex>, vector<[1]xindex>) -> vector<[1]xi1>
  "func.return"(%2) : (vector<[1]xi1>) -> ()
}) {function_type = () -> vector<[1]xi1>, sym_name = "f"} : () -> ()
