// add-sub: proved
define i32 @f(i32 %x, i32 %y) {
  %a = add i32 %x, %y
  %r = sub i32 %a, %y
  ret i32 [[%r|%x]]
}

// shl-mul-nsw: wrong
define i8 @f(i8 %x) {
  %r = [[shl nsw i8 %x, 7|mul nsw i8 %x, -128]]
  ret i8 %r
}

// sdiv-ashr: wrong
define i32 @f(i32 %x) {
  %r = [[sdiv i32 %x, 4|ashr i32 %x, 2]]
  ret i32 %r
}

// udiv-shl: proved
define i8 @f(i8 %x, i8 %y) {
  %s = shl i8 1, %y
  %r = [[udiv i8 %x, %s|lshr i8 %x, %y]]
  ret i8 %r
}

// urem-select: wrong
define i8 @f(i8 %x) {
  [[%r = urem i8 %x, -5|%c = icmp ult i8 %x, -5
  %s = add i8 %x, 5
  %r = select i1 %c, i8 %x, i8 %s]]
  ret i8 %r
}

// urem-select-frozen: proved
define i8 @f(i8 %x) {
  [[%r = urem i8 %x, -5|%z = freeze i8 %x
  %c = icmp ult i8 %z, -5
  %s = add i8 %z, 5
  %r = select i1 %c, i8 %z, i8 %s]]
  ret i8 %r
}

// demorgan: proved
define i32 @f(i32 %x, i32 %y) {
  [[%a = and i32 %x, %y
  %o = or i32 %x, %y
  %r = sub i32 %o, %a|%r = xor i32 %x, %y]]
  ret i32 %r
}

// xor-expanded: no proof
define i8 @f(i8 %x, i8 %y) {
  [[%r = add i8 %x, %y|%a = and i8 %x, %y
  %o = or i8 %x, %y
  %r = add i8 %o, %a]]
  ret i8 %r
}

// two-uses-each: proved
define i8 @f(i8 %x, i8 %y) {
  %a = and i8 %x, %y
  [[%n = xor i8 %x, -1
  %m = xor i8 %y, -1
  %b = and i8 %n, %m|%o = or i8 %y, %x
  %b = xor i8 %o, -1]]
  %r = or i8 %a, %b
  ret i8 %r
}

// logical-and-swapped: wrong
define i1 @f(i1 %a, i1 %b) {
  %r = select i1 [[%a, i1 %b|%b, i1 %a]], i1 false
  ret i1 %r
}

// select-eq: proved
define i32 @f(i32 %x, i32 %y) {
  %c = icmp eq i32 %x, %y
  %r = select i1 %c, i32 %x, i32 %y
  ret i32 [[%r|%y]]
}

// abs-select: proved
define i32 @f(i32 %x) {
  [[%c = icmp slt i32 %x, 0
  %n = sub nsw i32 0, %x
  %r = select i1 %c, i32 %n, i32 %x|%r = call i32 @llvm.abs.i32(i32 %x, i1 true)]]
  ret i32 %r
}

// rotate: proved
define i32 @f(i32 %x) {
  [[%a = shl i32 %x, 3
  %b = lshr i32 %x, 29
  %r = or i32 %a, %b|%r = call i32 @llvm.fshl.i32(i32 %x, i32 %x, i32 3)]]
  ret i32 %r
}

// scmp: proved
define i8 @f(i32 %x, i32 %y) {
  [[%l = icmp slt i32 %x, %y
  %n = icmp ne i32 %x, %y
  %z = zext i1 %n to i8
  %r = select i1 %l, i8 -1, i8 %z|%r = call i8 @llvm.scmp.i8.i32(i32 %x, i32 %y)]]
  ret i8 %r
}

// umul-overflow: proved
define i1 @f(i8 %x) {
  [[%s = call {i8, i1} @llvm.umul.with.overflow.i8(i8 %x, i8 3)
  %r = extractvalue {i8, i1} %s, 1|%r = icmp ugt i8 %x, 85]]
  ret i1 %r
}

// is-constant: no finding
define i1 @f() {
  %r = call i1 @llvm.is.constant.i32(i32 1)
  ret i1 [[%r|true]]
}

// vec-undef-lane: proved
define <2 x i8> @f(<2 x i8> %x) {
  %r = [[mul <2 x i8> %x, <i8 2, i8 undef>|shl <2 x i8> %x, <i8 1, i8 1>]]
  ret <2 x i8> %r
}

// vec-undef-shift: wrong
define <2 x i8> @f(<2 x i8> %x) {
  %r = [[mul <2 x i8> %x, <i8 2, i8 undef>|shl <2 x i8> %x, <i8 1, i8 undef>]]
  ret <2 x i8> %r
}

// shuffle-div: wrong
define <2 x i8> @f(<2 x i8> %x) {
  [[%d = udiv <2 x i8> <i8 1, i8 2>, %x
  %r = shufflevector <2 x i8> %d, <2 x i8> poison, <2 x i32> <i32 0, i32 poison>|%s = shufflevector <2 x i8> %x, <2 x i8> poison, <2 x i32> <i32 0, i32 poison>
  %r = udiv <2 x i8> <i8 1, i8 2>, %s]]
  ret <2 x i8> %r
}

// bool-vec-bitcast: proved
define i1 @f(<4 x i1> %x) {
  [[%r = call i1 @llvm.vector.reduce.or.v4i1(<4 x i1> %x)|%b = bitcast <4 x i1> %x to i4
  %r = icmp ne i4 %b, 0]]
  ret i1 %r
}

// agg-rebuild: proved
define {i8, i32} @f({i8, i32} %s) {
  %a = extractvalue {i8, i32} %s, 0
  %b = extractvalue {i8, i32} %s, 1
  %t = insertvalue {i8, i32} undef, i8 %a, 0
  %r = insertvalue {i8, i32} %t, i32 %b, 1
  ret {i8, i32} [[%r|%s]]
}

// agg-undef: wrong
define {i8, i32} @f({i8, i32} %s) {
  %r = insertvalue {i8, i32} %s, i8 undef, 0
  ret {i8, i32} [[%r|%s]]
}

// fneg-fsub: proved
define float @f(float %x) {
  %r = [[fsub float -0.0, %x|fneg float %x]]
  ret float %r
}

// fmul-zero: wrong
define float @f(float %x) {
  %r = fmul nnan float %x, 0.0
  ret float [[%r|0.0]]
}

// fmul-zero-nsz: proved
define float @f(float %x) {
  %r = fmul nnan nsz float %x, 0.0
  ret float [[%r|0.0]]
}

// fmul-one: proved
define float @f(float %x) {
  %r = fmul float %x, 1.0
  ret float [[%r|%x]]
}

// fdiv-two: proved
define float @f(float %x) {
  %r = [[fdiv float %x, 2.0|fmul float %x, 0.5]]
  ret float %r
}

// fdiv-three: wrong
define half @f(half %x) {
  %r = [[fdiv half %x, 3.0|fmul half %x, 0xH3555]]
  ret half %r
}

// fsub-self: proved
define float @f(float %x) {
  %r = fsub nnan float %x, %x
  ret float [[%r|0.0]]
}

// fabs-select: wrong
define float @f(float %x) {
  [[%c = fcmp olt float %x, 0.0
  %n = fneg float %x
  %r = select i1 %c, float %n, float %x|%r = call float @llvm.fabs.f32(float %x)]]
  ret float %r
}

// fp-roundtrip: wrong
define i32 @f(i32 %x) {
  %a = sitofp i32 %x to float
  %r = fptosi float %a to i32
  ret i32 [[%r|%x]]
}

// fpext-cmp: proved
define i1 @f(float %x) {
  [[%e = fpext float %x to double
  %r = fcmp ogt double %e, 1.0|%r = fcmp ogt float %x, 1.0]]
  ret i1 %r
}

// ninf-added: wrong
define float @f(float %x, float %y) {
  %r = fadd [[|ninf]] float %x, %y
  ret float %r
}

// fptosi-sat: no finding
define i8 @f() {
  %r = call i8 @llvm.fptosi.sat.i8.f32(float 300.0)
  ret i8 [[%r|127]]
}

// md-prof: proved
define i8 @f(i1 %c) {
  [[br i1 %c, label %a, label %b, !prof !0
a:
  ret i8 1
b:
  ret i8 0|%r = zext i1 %c to i8
  ret i8 %r]]
}
!0 = !{!"branch_weights", i32 1, i32 9}

// phi-select: proved
define i8 @f(i1 %c, i8 %x, i8 %y) {
  [[br i1 %c, label %a, label %b
a:
  br label %m
b:
  br label %m
m:
  %r = phi i8 [%x, %a], [%y, %b] |%r = select i1 %c, i8 %x, i8 %y]]
  ret i8 %r
}

// switch-table: proved
define i8 @f(i8 %x) {
  [[switch i8 %x, label %d [i8 0, label %a i8 1, label %a]
a:
  ret i8 1
d:
  ret i8 0|%c = icmp ult i8 %x, 2
  %r = zext i1 %c to i8
  ret i8 %r]]
}

// branches-merged: wrong
define i8 @f(i1 %c, i1 %d) {
  [[br i1 %c, label %n, label %b
n:
  br i1 %d, label %a, label %b|%e = and i1 %c, %d
  br i1 %e, label %a, label %b]]
a:
  ret i8 1
b:
  ret i8 0
}

// loop-constant: proved
define i8 @f(i8 %x) {
  [[e:
  br label %l
l:
  %i = phi i8 [0, %e], [%j, %l]
  %s = phi i8 [0, %e], [%t, %l]
  %t = add i8 %s, %x
  %j = add i8 %i, 1
  %c = icmp ult i8 %j, 4
  br i1 %c, label %l, label %o
  o:|%t = shl i8 %x, 2]]
  ret i8 %t
}

// licm-add: no finding
define i8 @f(i8 %x, i8 %n) {
e:
  [[|%y = add i8 %x, 1]]
  br label %l
l:
  %i = phi i8 [0, %e], [%j, %l]
  [[%y = add i8 %x, 1|]]
  %j = add i8 %i, %y
  %c = icmp ult i8 %j, %n
  br i1 %c, label %l, label %o
o:
  ret i8 %j
}

// licm-div: wrong
define i8 @f(i8 %x, i8 %n) {
e:
  [[|%y = udiv i8 9, %x]]
  br label %l
l:
  %i = phi i8 [0, %e], [%j, %b]
  %c = icmp ult i8 %i, %n
  br i1 %c, label %b, label %o
b:
  [[%y = udiv i8 9, %x|]]
  %j = add i8 %i, %y
  br label %l
o:
  ret i8 %i
}

// loop-endless-dropped: wrong
define void @f() {
  [[br label %l
l:
  br label %l|ret void]]
}

// fastcc-changed: wrong
define internal fastcc i8 @f(i8 %x) {
  ret i8 [[1|2]]
}

// product-of-undef-as-splat: proved
define <2 x i8> @f(<1 x i8> %x) {
  %r = [[call <2 x i8> @llvm.matrix.multiply.v2i8.v1i8.v2i8(<1 x i8> %x, <2 x i8> splat (i8 1), i32 1, i32 1, i32 2)|shufflevector <1 x i8> %x, <1 x i8> poison, <2 x i32> zeroinitializer]]
  ret <2 x i8> %r
}

// varargs-body: proved
define i8 @f(i8 %x, ...) {
  %r = add i8 %x, 0
  ret i8 [[%r|%x]]
}

// loop-entered-by-both: proved
define i8 @f(i1 %c, i8 %x) {
  %y = add i8 %x, 0
  br i1 %c, label %l, label %o
l:
  br label %l
o:
  ret i8 [[%y|%x]]
}
