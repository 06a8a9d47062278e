// nsw-added: wrong
define i8 @f(i8 %x) {
  %r = add [[|nsw]] i8 %x, 1
  ret i8 %r
}

// nsw-relied-on: proved
define i1 @f(i8 %x) {
  %a = add nsw i8 %x, 1
  %r = icmp sgt i8 %a, %x
  ret i1 [[%r|true]]
}

// nuw-is-not-nsw: wrong
define i8 @f(i8 %x, i8 %y) {
  %r = mul [[nuw|nsw]] i8 %x, %y
  ret i8 %r
}

// exact-relied-on: proved
define i8 @f(i8 %x) {
  %r = [[sdiv exact i8 %x, 4|ashr exact i8 %x, 2]]
  ret i8 %r
}

// disjoint-as-sum: proved
define i8 @f(i8 %x, i8 %y) {
  %r = [[or disjoint|add nuw nsw]] i8 %x, %y
  ret i8 %r
}

// disjoint-added: wrong
define i8 @f(i8 %x, i8 %y) {
  %r = or [[|disjoint]] i8 %x, %y
  ret i8 %r
}

// nneg-as-sext: proved
define i16 @f(i8 %x) {
  %r = [[zext nneg|sext]] i8 %x to i16
  ret i16 %r
}

// nneg-added: wrong
define half @f(i8 %x) {
  %r = uitofp [[|nneg]] i8 %x to half
  ret half %r
}

// trunc-nuw-undone: proved
define i16 @f(i16 %x) {
  %a = trunc nuw i16 %x to i8
  %r = zext i8 %a to i16
  ret i16 [[%r|%x]]
}

// overshift: wrong
define i8 @f(i8 %x) {
  %r = lshr i8 %x, 8
  ret i8 [[0|%r]]
}

// division-by-poison: wrong
define i8 @f() {
  [[|%r = udiv i8 1, poison]]
  ret i8 poison
}

// poison-over-minus-one: wrong
define i8 @f() {
  [[|%r = sdiv i8 poison, -1]]
  ret i8 poison
}

// remainder-overflows: wrong
define i8 @f(i8 noundef %x) {
  %r = [[and i8 %x, 0|srem i8 %x, -1]]
  ret i8 %r
}

// conversion-out-of-range: wrong
define i8 @f() {
  %a = fptosi float 300.0 to i8
  %r = and i8 %a, 0
  ret i8 [[0|%r]]
}

// rounding-out-of-range: proved
define i32 @f() {
  %a = call i32 @llvm.lround(float 0x4400000000000000)
  %r = and i32 %a, 0
  ret i32 [[0|%r]]
}

// select-as-and: wrong
define i1 @f(i1 %x, i1 %y) {
  %r = [[select i1 %x, i1 %y, i1 false|and i1 %x, %y]]
  ret i1 %r
}

// select-nnan-of-the-other: proved
define float @f(float %x) {
  %r = select [[|nnan]] i1 true, float 1.0, float %x
  ret float %r
}

// select-nnan-of-the-picked: wrong
define float @f(i1 %c, float %x) {
  %r = select [[|nnan]] i1 %c, float 1.0, float %x
  ret float %r
}

// nsz-relied-on: proved
define float @f(float %x) {
  %r = fadd nsz float %x, 0.0
  ret float [[%r|%x]]
}

// zero-added: wrong
define float @f(float %x) {
  %r = fadd float %x, 0.0
  ret float [[%r|%x]]
}

// fmuladd-fused: proved
define half @f(half %x, half %y, half %z) {
  %r = call half @llvm.[[fmuladd|fma]](half %x, half %y, half %z)
  ret half %r
}

// fma-loosened: no proof
define half @f(half %x, half %y, half %z) {
  %r = call half @llvm.[[fma|fmuladd]](half %x, half %y, half %z)
  ret half %r
}

// class-as-comparison: proved
define i1 @f(half %x) {
  %r = [[call i1 @llvm.is.fpclass(half %x, i32 96)|fcmp oeq half %x, 0.0]]
  ret i1 %r
}

// ctlz-made-strict: wrong
define i8 @f(i8 %x) {
  %r = call i8 @llvm.ctlz(i8 %x, i1 [[false|true]])
  ret i8 %r
}

// cttz-made-strict-of-nonzero: proved
define i8 @f(i8 %x) {
  %y = or i8 %x, 16
  %r = call i8 @llvm.cttz(i8 %y, i1 [[false|true]])
  ret i8 %r
}

// abs-made-strict: wrong
define i8 @f(i8 %x) {
  %r = call i8 @llvm.abs(i8 %x, i1 [[false|true]])
  ret i8 %r
}

// funnel-by-the-width: proved
define i8 @f(i8 %x, i8 %y) {
  %r = call i8 @llvm.fshr(i8 %x, i8 %y, i8 8)
  ret i8 [[%r|%y]]
}

// funnel-spreads-poison: wrong
define i8 @f(i8 %x, i8 %y) {
  %r = call i8 @llvm.fshl(i8 %x, i8 %y, i8 0)
  ret i8 [[%x|%r]]
}

// saturating-overshift: wrong
define i8 @f() {
  %r = call i8 @llvm.ushl.sat(i8 1, i8 8)
  ret i8 [[-1|%r]]
}

// borrow-as-comparison: proved
define i1 @f(i8 %x, i8 %y) {
  %s = call {i8, i1} @llvm.usub.with.overflow(i8 %x, i8 %y)
  %r = [[extractvalue {i8, i1} %s, 1|icmp ult i8 %x, %y]]
  ret i1 %r
}

// assume-relied-on: proved
define i8 @f(i8 %x) {
  %c = icmp eq i8 %x, 3
  call void @llvm.assume(i1 %c)
  ret i8 [[%x|3]]
}

// assume-added: wrong
define void @f(i1 %c) {
  [[|call void @llvm.assume(i1 %c)]]
  ret void
}

// code-after-a-trap: proved
define i8 @f() {
  call void @llvm.trap()
  [[ret i8 1|unreachable]]
}

// trap-dropped: wrong
define i8 @f() {
  [[call void @llvm.trap()|]]
  ret i8 1
}

// lane-out-of-range: proved
define i8 @f(<2 x i8> %v) {
  %r = extractelement <2 x i8> %v, i128 18446744073709551616
  ret i8 [[%r|poison]]
}

// narrow-position-is-unsigned: wrong
define i8 @f(<4 x i8> %v) {
  %r = extractelement <4 x i8> %v, i2 -1
  ret i8 [[%r|poison]]
}

// insertion-out-of-range: wrong
define <2 x i8> @f(<2 x i8> %v) {
  %r = insertelement <2 x i8> %v, i8 0, i32 2
  ret <2 x i8> [[%v|%r]]
}

// shuffle-with-a-hole: wrong
define <2 x i8> @f(<2 x i8> %v) {
  %r = shufflevector <2 x i8> %v, <2 x i8> %v, <2 x i32> <i32 0, i32 poison>
  ret <2 x i8> [[%v|%r]]
}

// bitcast-spreads-poison: wrong
define <2 x i8> @f(<2 x i8> %v) {
  %a = bitcast <2 x i8> %v to i16
  %r = bitcast i16 %a to <2 x i8>
  ret <2 x i8> [[%v|%r]]
}

// bitcast-undone: proved
define i16 @f(i16 %x) {
  %a = bitcast i16 %x to <4 x i4>
  %r = bitcast <4 x i4> %a to i16
  ret i16 [[%r|%x]]
}

// lanes-of-pointers: proved
define ptr @f(<2 x ptr> %v, ptr %p) {
  %a = insertelement <2 x ptr> %v, ptr %p, i32 1
  %r = extractelement <2 x ptr> %a, i32 1
  ret ptr [[%r|%p]]
}

// scalable-splat: proved
define i8 @f(i8 %x) {
  %a = insertelement <vscale x 2 x i8> poison, i8 %x, i32 0
  %b = shufflevector <vscale x 2 x i8> %a, <vscale x 2 x i8> poison, <vscale x 2 x i32> zeroinitializer
  %r = extractelement <vscale x 2 x i8> %b, i32 1
  ret i8 [[%r|%x]]
}

// sum-of-floats-reordered: wrong
define half @f(<2 x half> %v, half %x) {
  %w = shufflevector <2 x half> %v, <2 x half> poison, <2 x i32> <i32 1, i32 0>
  %r = call half @llvm.vector.reduce.fadd(half %x, <2 x half> [[%v|%w]])
  ret half %r
}
