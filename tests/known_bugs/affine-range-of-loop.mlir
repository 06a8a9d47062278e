// RUN: mlir-opt-22 %s --allow-unregistered-dialect --int-range-optimizations
//
// foldcheck-format: 1
// kind: crash
// engine: mlir-opt-22
// version: 22.1.8
// pipeline: --int-range-optimizations
// release: 22
// reason: the engine died of SIGSEGV in mlir::dataflow::AbstractSparseForwardDataFlowAnalysis::visitBlock
// key: +3ee < mlir::dataflow::IntegerRangeAnalysis::visitNonControlFlowArguments < mlir::dataflow::AbstractSparseForwardDataFlowAnalysis::visitRegionSuccessors < mlir::dataflow::AbstractSparseForwardDataFlowAnalysis::visitBlock
//
// before: #map = affine_map<(d0) -> (d0)>
// before: func.func @f(%arg0: index, %arg1: index, %arg2: index) -> index {
// before:   %0 = affine.for %arg3 = 0 to #map(%arg0) step 0 iter_args(%arg4 = %arg1) -> (index) {
// before:     affine.yield %arg2 : index
// before:   }
// before:   return %0 : index
// before: }

"func.func"() ({
^bb0(%arg0: index, %arg1: index, %arg2: index):
  %0 = "affine.for"(%arg0, %arg1) <{lowerBoundMap = affine_map<() -> (0)>, operandSegmentSizes = array<i32: 0, 1, 1>, step = 0 : index, upperBoundMap = affine_map<(d0) -> (d0)>}> ({
  ^bb0(%arg3: index, %arg4: index):
    "affine.yield"(%arg2) : (index) -> ()
  }) : (index, index) -> index
  "func.return"(%0) : (index) -> ()
}) {function_type = (index, index, index) -> index, sym_name = "f"} : () -> ()
