// A wrong fold of before.mlir: the sum can overflow.
"func.func"() <{function_type = (i8) -> i1, sym_name = "plus_one_is_greater"}> ({
^bb0(%x: i8):
  %true = "arith.constant"() <{value = true}> : () -> i1
  "func.return"(%true) : (i1) -> ()
}) : () -> ()
