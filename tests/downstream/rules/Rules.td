// Source patterns for some rules that mlir-opt has by these names. Their results are not read.
include "mlir/IR/PatternBase.td"
include "mlir/Dialect/Arith/IR/ArithOps.td"

class Matches<dag source> : Pat<source, (replaceWithValue $x)>;

def CmpIExtSI : Matches<(Arith_CmpIOp ConstantEnumCase<Arith_CmpIPredicateAttr, "eq">,
                           (Arith_ExtSIOp $x), (Arith_ExtSIOp $y))>;
def SubISubILHSRHSLHS : Matches<(Arith_SubIOp (Arith_SubIOp $x, $y, $_), $x, $_)>;
def TruncIShrSIToTrunciShrUI : Matches<(Arith_TruncIOp
    (Arith_ShRSIOp $x, (ConstantLikeMatcher TypedAttrInterface:$amount), $_), $_)>;
def NotBuiltIn : Matches<(Arith_MinSIOp (either (Arith_MulIOp $x, $x, $_), I32:$y))>;
