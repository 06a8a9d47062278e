// Each of these looks right, and is not.

// -0.0 + 0.0 is 0.0.
pdl.pattern @add_positive_zero : benefit(1) {
  %t = type
  %x = operand
  %zero = attribute = 0.0 : f32
  %constant = operation "arith.constant" {"value" = %zero} -> (%t : !pdl.type)
  %c = result 0 of %constant
  %root = operation "arith.addf"(%x, %c : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    replace %root with (%x : !pdl.value)
  }
}

// A select stops the poison of the arm that it does not take.
pdl.pattern @select_to_and : benefit(1) {
  %t = type : i1
  %c = operand
  %x = operand
  %false = attribute = false
  %constant = operation "arith.constant" {"value" = %false} -> (%t : !pdl.type)
  %f = result 0 of %constant
  %root = operation "arith.select"(%c, %x, %f : !pdl.value, !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    %new = operation "arith.andi"(%c, %x : !pdl.value, !pdl.value)
    replace %root with %new
  }
}

// It matches every type, and builds an i32.
pdl.pattern @sub_self : benefit(1) {
  %t = type
  %x = operand
  %root = operation "arith.subi"(%x, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  rewrite %root {
    %zero = attribute = 0 : i32
    %new = operation "arith.constant" {"value" = %zero} -> (%t : !pdl.type)
    replace %root with %new
  }
}

// It leaves the predicate open.
pdl.pattern @compare_extended : benefit(1) {
  %narrow = type
  %wide = type
  %bool = type
  %x = operand : %narrow
  %y = operand : %narrow
  %left = operation "arith.extui"(%x : !pdl.value) -> (%wide : !pdl.type)
  %right = operation "arith.extui"(%y : !pdl.value) -> (%wide : !pdl.type)
  %a = result 0 of %left
  %b = result 0 of %right
  %predicate = attribute
  %root = operation "arith.cmpi"(%a, %b : !pdl.value, !pdl.value) {"predicate" = %predicate} -> (%bool : !pdl.type)
  rewrite %root {
    %new = operation "arith.cmpi"(%x, %y : !pdl.value, !pdl.value) {"predicate" = %predicate}
    replace %root with %new
  }
}
