// (x + 1) > x. Compare with after.mlir, which folds it to true.
"func.func"() <{function_type = (i8) -> i1, sym_name = "plus_one_is_greater"}> ({
^bb0(%x: i8):
  %one = "arith.constant"() <{value = 1 : i8}> : () -> i8
  %sum = "arith.addi"(%x, %one) : (i8, i8) -> i8
  %sgt = "arith.cmpi"(%sum, %x) <{predicate = 4 : i64}> : (i8, i8) -> i1
  "func.return"(%sgt) : (i1) -> ()
}) : () -> ()
