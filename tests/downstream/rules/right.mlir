// RUN: mlir-opt %s --split-input-file -test-pdl-bytecode-pass
// Each of these is right at every type that it admits.

module @patterns {
  pdl.pattern @and_self : benefit(1) {
    %x = operand
    %t = type
    %root = operation "arith.andi"(%x, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
    rewrite %root {
      replace %root with (%x : !pdl.value)
    }
  }

  pdl.pattern @double_is_a_shift : benefit(1) {
    %t = type : i32
    %x = operand : %t
    %root = operation "arith.addi"(%x, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
    rewrite %root {
      %one = attribute = 1 : i32
      %constant = operation "arith.constant" {"value" = %one} -> (%t : !pdl.type)
      %amount = result 0 of %constant
      %shift = operation "arith.shli"(%x, %amount : !pdl.value, !pdl.value) -> (%t : !pdl.type)
      replace %root with %shift
    }
  }
}

module @ir {
  func.func @payload(%x: !mine.thing) {
    mine.custom "pdl.pattern" syntax of %x
    return
  }
}

// -----

#nsw = #arith.overflow<nsw>

pdl.pattern @successor_is_greater : benefit(1) {
  %t = type : i16
  %bool = type
  %x = operand
  %one = attribute = 1 : i16
  %constant = operation "arith.constant" {"value" = %one} -> (%t : !pdl.type)
  %c = result 0 of %constant
  %nsw = attribute = #nsw
  %add = operation "arith.addi"(%x, %c : !pdl.value, !pdl.value) {"overflowFlags" = %nsw} -> (%t : !pdl.type)
  %sum = result 0 of %add
  %sgt = attribute = 4 : i64
  %root = operation "arith.cmpi"(%sum, %x : !pdl.value, !pdl.value) {"predicate" = %sgt} -> (%bool : !pdl.type)
  rewrite %root {
    %true = attribute = true
    %new = operation "arith.constant" {"value" = %true}
    replace %root with %new
  }
}

pdl.pattern @select_same : benefit(1) {
  %c = operand
  %x = operand
  %t = type
  %root = operation "arith.select"(%c, %x, %x : !pdl.value, !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @ext_of_ext : benefit(1) {
  %x = operand
  %middle = type
  %wide = type
  %inner = operation "arith.extui"(%x : !pdl.value) -> (%middle : !pdl.type)
  %y = result 0 of %inner
  %root = operation "arith.extsi"(%y : !pdl.value) -> (%wide : !pdl.type)
  rewrite %root {
    %new = operation "arith.extui"(%x : !pdl.value) -> (%wide : !pdl.type)
    replace %root with %new
  }
}

pdl.pattern @add_negative_zero : benefit(1) {
  %t = type
  %x = operand
  %zero = attribute = -0.0 : f32
  %constant = operation "arith.constant" {"value" = %zero} -> (%t : !pdl.type)
  %c = result 0 of %constant
  %root = operation "arith.addf"(%x, %c : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

pdl.pattern @times_zero : benefit(1) {
  %t = type
  %x = operand
  %zero = attribute = 0 : index
  %constant = operation "index.constant" {"value" = %zero} -> (%t : !pdl.type)
  %c = result 0 of %constant
  %root = operation "index.mul"(%x, %c : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%c : !pdl.value)
  }
}

// -----

"pdl.pattern"() <{benefit = 1 : i16, sym_name = "max_of_min"}> ({
  %0 = "pdl.operand"() : () -> !pdl.value
  %1 = "pdl.operand"() : () -> !pdl.value
  %2 = "pdl.types"() : () -> !pdl.range<type>
  %3 = "pdl.operation"(%0, %1, %2) <{attributeValueNames = [], opName = "arith.minui", operandSegmentSizes = array<i32: 2, 0, 1>}> : (!pdl.value, !pdl.value, !pdl.range<type>) -> !pdl.operation
  %4 = "pdl.result"(%3) <{index = 0 : i32}> : (!pdl.operation) -> !pdl.value
  %5 = "pdl.operation"(%4, %0, %2) <{attributeValueNames = [], opName = "arith.maxui", operandSegmentSizes = array<i32: 2, 0, 1>}> : (!pdl.value, !pdl.value, !pdl.range<type>) -> !pdl.operation
  "pdl.rewrite"(%5) <{operandSegmentSizes = array<i32: 1, 0>}> ({
    "pdl.replace"(%5, %0) <{operandSegmentSizes = array<i32: 1, 0, 1>}> : (!pdl.operation, !pdl.value) -> ()
  }) : (!pdl.operation) -> ()
}) : () -> ()
