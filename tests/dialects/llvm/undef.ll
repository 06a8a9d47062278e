// double-as-sum: wrong
define i32 @f(i32 %x) {
  %r = [[mul i32 %x, 2|add i32 %x, %x]]
  ret i32 %r
}

// double-as-sum-of-noundef: proved
define i32 @f(i32 noundef %x) {
  %r = [[mul i32 %x, 2|add i32 %x, %x]]
  ret i32 %r
}

// double-as-sum-of-frozen: proved
define i32 @f(i32 %x) {
  %y = freeze i32 %x
  %r = [[mul i32 %y, 2|add i32 %y, %y]]
  ret i32 %r
}

// double-as-sum-once-frozen: proved
define i32 @f(i32 %x) {
  %y = freeze i32 %x
  %r = [[mul i32 %x, 2|add i32 %y, %y]]
  ret i32 %r
}

// sum-as-double: proved
define i32 @f(i32 %x) {
  %r = [[add i32 %x, %x|shl i32 %x, 1]]
  ret i32 %r
}

// double-as-sum-of-lanes: wrong
define <2 x i8> @f(<2 x i8> %x) {
  %r = [[shl <2 x i8> %x, splat (i8 1)|add <2 x i8> %x, %x]]
  ret <2 x i8> %r
}

// double-as-sum-of-floats: no proof
define half @f(half %x) {
  %r = [[fmul half %x, 2.0|fadd half %x, %x]]
  ret half %r
}

// double-as-sum-of-a-load: wrong
define i8 @f(ptr %p) {
  %x = load i8, ptr %p
  %r = [[mul i8 %x, 2|add i8 %x, %x]]
  ret i8 %r
}

// double-as-sum-of-a-result: wrong
declare i8 @g()
define i8 @f() {
  %x = call i8 @g()
  %r = [[mul i8 %x, 2|add i8 %x, %x]]
  ret i8 %r
}

// double-as-sum-of-a-noundef-result: proved
declare i8 @g()
define i8 @f() {
  %x = call noundef i8 @g()
  %r = [[mul i8 %x, 2|add i8 %x, %x]]
  ret i8 %r
}

// double-as-sum-of-a-rewritable-sum: no proof
define half @f(half %x) {
  %y = fadd reassoc half %x, 1.0
  %r = [[fmul half %y, 2.0|fadd half %y, %y]]
  ret half %r
}

// partly-undef-argument: no proof
define i8 @f(i8 %x) {
  %a = add i8 %x, %x
  %b = sub i8 %a, %x
  ret i8 [[%x|%b]]
}

// rewritable-sum-commuted: proved
define float @f(float %x, float %y) {
  %r = fadd fast float [[%x, %y|%y, %x]]
  ret float %r
}

// minimum-swapped: proved
define i32 @f(i32 %x, i32 %y) {
  %c = icmp [[slt i32 %x, %y|sgt i32 %y, %x]]
  %r = select i1 %c, i32 %x, i32 %y
  ret i32 %r
}

// minimum-inverted: proved
define i32 @f(i32 %x, i32 %y) {
  %c = icmp [[slt|sge]] i32 %x, %y
  %r = select i1 %c, [[i32 %x, i32 %y|i32 %y, i32 %x]]
  ret i32 %r
}

// uses-reordered: proved
define i32 @f(i32 %x, i32 %y) {
  [[%a = and i32 %x, %y
  %b = lshr i32 %x, 3
  %c = xor i32 %x, 9|%c = xor i32 %x, 9
  %b = lshr i32 %x, 3
  %a = and i32 %y, %x]]
  %d = sub i32 %a, %b
  %r = or i32 %d, %c
  ret i32 %r
}

// minimum-as-intrinsic: proved
define i32 @f(i32 %x, i32 %y) {
  %c = icmp slt i32 %x, %y
  %r = [[select i1 %c,|call i32 @llvm.smin(]] i32 %x, i32 %y[[|)]]
  ret i32 %r
}

// loads-merged: proved
define i32 @f(ptr %p) {
  %a = load i32, ptr %p
  %b = load i32, ptr %p
  %r = mul i32 %a, [[%b|%a]]
  ret i32 %r
}

// undef-as-zero: proved
define i32 @f() {
  ret i32 [[undef|0]]
}

// undef-as-argument: wrong
define i32 @f(i32 %x) {
  ret i32 [[undef|%x]]
}

// undef-as-poison: wrong
define i32 @f() {
  ret i32 [[undef|poison]]
}

// poison-as-undef: proved
define i32 @f() {
  ret i32 [[poison|undef]]
}

// zero-as-undef: wrong
define i32 @f() {
  ret i32 [[0|undef]]
}

// sum-with-undef: proved
define i32 @f(i32 %x) {
  %r = add i32 %x, undef
  ret i32 [[%r|undef]]
}

// xor-with-undef: proved
define <2 x i32> @f(<2 x i32> %x) {
  %r = xor <2 x i32> undef, %x
  ret <2 x i32> [[%r|undef]]
}

// product-with-undef: wrong
define i32 @f(i32 %x) {
  %r = mul i32 %x, undef
  ret i32 [[%r|undef]]
}

// product-with-undef-as-zero: proved
define i32 @f(i32 %x) {
  %r = mul i32 %x, undef
  ret i32 [[%r|0]]
}

// computed-from-undef-used-twice: wrong
define i8 @f() {
  %u = and i8 undef, 1
  %r = sub i8 %u, %u
  ret i8 [[0|%r]]
}

// computed-from-undef-may-differ: proved
define i8 @f() {
  %u = and i8 undef, 1
  %r = sub i8 %u, %u
  ret i8 [[%r|1]]
}

// undef-through-memory: wrong
define i8 @f() {
  %p = alloca i8
  store i8 undef, ptr %p
  %u = load i8, ptr %p
  %r = xor i8 %u, %u
  ret i8 [[0|%r]]
}

// undef-through-a-call: wrong
define i8 @f() {
  %r = call i8 @g(i8 undef)
  ret i8 [[0|%r]]
}
define internal i8 @g(i8 %x) { %r = xor i8 %x, %x ret i8 %r }

// copies-of-an-undef-lane: wrong
define i8 @f() {
  %v = shufflevector <2 x i8> undef, <2 x i8> poison, <2 x i32> zeroinitializer
  %r = call i8 @llvm.vector.reduce.xor(<2 x i8> %v)
  ret i8 [[0|%r]]
}

// division-by-undef: proved
define i8 @f(i8 %x) {
  [[%r = udiv i8 %x, undef
  ret i8 %r|unreachable]]
}

// branch-on-undef: proved
define i8 @f() {
  [[br i1 undef, label %a, label %b
a:
  ret i8 1
b:
  ret i8 2|unreachable]]
}

// select-as-branch: wrong
define i8 @f(i1 %c) {
  [[%r = select i1 %c, i8 1, i8 2
  ret i8 %r|br i1 %c, label %a, label %b
a:
  ret i8 1
b:
  ret i8 2]]
}

// select-as-branch-once-frozen: proved
define i8 @f(i1 %c) {
  [[%r = select i1 %c, i8 1, i8 2
  ret i8 %r|%f = freeze i1 %c
  br i1 %f, label %a, label %b
a:
  ret i8 1
b:
  ret i8 2]]
}

// branch-as-select: proved
define i8 @f(i8 %x, i8 %y) {
  %c = icmp ult i8 %x, %y
  [[br i1 %c, label %a, label %b
a:
  ret i8 %x
b:
  ret i8 2|%r = select i1 %c, i8 %x, i8 2
  ret i8 %r]]
}

// branch-inverted: proved
define i32 @f(i32 %x, i32 %y) {
  %c = icmp [[ult|uge]] i32 %x, %y
  br i1 %c, [[label %a, label %b|label %b, label %a]]
a:
  ret i32 %x
b:
  %s = add i32 %x, %y
  ret i32 %s
}

// freeze-dropped-after-a-branch: proved
define i1 @f(i1 %c) {
  br i1 %c, label %a, label %a
a:
  %f = freeze i1 %c
  ret i1 [[%f|%c]]
}

// select-of-undef-as-the-other: wrong
define i8 @f(i1 %c, i8 %x) {
  %r = select i1 %c, i8 %x, i8 undef
  ret i8 [[%r|%x]]
}

// select-of-undef-as-the-noundef-other: proved
define i8 @f(i1 %c, i8 noundef %x) {
  %r = select i1 %c, i8 %x, i8 undef
  ret i8 [[%r|%x]]
}

// select-of-poison-as-the-other: proved
define i8 @f(i1 %c, i8 %x) {
  %r = select i1 %c, i8 %x, i8 poison
  ret i8 [[%r|%x]]
}

// select-on-undef: proved
define i8 @f(i8 %x, i8 %y) {
  %r = select i1 undef, i8 %x, i8 %y
  ret i8 [[%r|%y]]
}

// select-on-undef-mixes-no-lanes: wrong
define <2 x i8> @f() {
  %r = select i1 undef, <2 x i8> <i8 1, i8 1>, <2 x i8> <i8 2, i8 2>
  ret <2 x i8> [[%r|<i8 1, i8 2>]]
}

// freeze-dropped: wrong
define i8 @f(i8 %x) {
  %f = freeze i8 %x
  ret i8 [[%f|%x]]
}

// freeze-of-noundef-dropped: proved
define i8 @f(i8 noundef %x) {
  %f = freeze i8 %x
  ret i8 [[%f|%x]]
}

// freeze-of-undef-dropped: wrong
define i8 @f() {
  %f = freeze i8 undef
  ret i8 [[%f|undef]]
}

// freeze-of-poison-as-undef: wrong
define i32 @f() {
  %f = freeze i32 poison
  ret i32 [[%f|undef]]
}

// freeze-of-poison-as-zero: proved
define i32 @f() {
  %f = freeze i32 poison
  ret i32 [[%f|0]]
}

// freeze-of-a-pointer-dropped: wrong
define ptr @f(ptr %p) {
  %f = freeze ptr %p
  ret ptr [[%f|%p]]
}

// freeze-added: proved
define {i8, float} @f({i8, float} %x) {
  %f = freeze {i8, float} %x
  ret {i8, float} [[%x|%f]]
}

// freeze-duplicated: wrong
define i8 @f(i8 %x) {
  %a = freeze i8 %x
  %b = freeze i8 %x
  %r = sub i8 %a, [[%a|%b]]
  ret i8 %r
}

// freezes-merged: proved
define i32 @f(i32 %x) {
  %a = freeze i32 %x
  %b = freeze i32 %x
  %r = mul i32 %a, [[%b|%a]]
  ret i32 %r
}

// freeze-of-freeze: proved
define <2 x i32> @f(<2 x i32> %x) {
  %a = freeze <2 x i32> %x
  %b = freeze <2 x i32> %a
  ret <2 x i32> [[%b|%a]]
}

// freeze-pushed: proved
define i32 @f(i32 %x) {
  [[%a = add nsw i32 %x, 1
  %r = freeze i32 %a|%a = freeze i32 %x
  %r = add i32 %a, 1]]
  ret i32 %r
}

// freeze-pushed-with-its-flag: wrong
define i32 @f(i32 %x) {
  [[%a = add nsw i32 %x, 1
  %r = freeze i32 %a|%a = freeze i32 %x
  %r = add nsw i32 %a, 1]]
  ret i32 %r
}

// freeze-pushed-beside-an-argument: proved
define i32 @f(i32 %x, i32 %y) {
  [[%a = add nsw i32 %x, 1
  %b = freeze i32 %a|%a = freeze i32 %x
  %b = add i32 %a, 1]]
  %r = xor i32 %b, %y
  ret i32 %r
}

// freeze-commuted: proved
define i32 @f(i32 %x, i32 %y) {
  %a = freeze i32 %x
  %r = add i32 [[%a, %y|%y, %a]]
  ret i32 %r
}

// unwritten-as-undef: proved
define i32 @f() {
  %p = alloca i32
  %x = load i32, ptr %p
  ret i32 [[%x|undef]]
}

// unwritten-as-poison: wrong
define i32 @f() {
  %p = alloca i32
  %x = load i32, ptr %p
  ret i32 [[%x|poison]]
}

// unwritten-masked: wrong
define i32 @f() {
  %p = alloca i32
  %x = load i32, ptr %p
  %r = and i32 %x, 1
  ret i32 [[%r|2]]
}

// half-written: proved
define i16 @f(i8 %x) {
  %p = alloca i16
  store i8 %x, ptr %p
  %a = load i16, ptr %p
  %b = zext i8 %x to i16
  ret i16 [[%a|%b]]
}

// store-through-undef: proved
define void @f() {
  [[store i8 0, ptr undef
  ret void|unreachable]]
}

// undef-pointer-as-null: proved
define ptr @f() {
  ret ptr [[undef|null]]
}

// store-of-undef-as-zero: proved
define void @f(ptr %p) {
  store i32 [[undef|0]], ptr %p
  ret void
}

// store-of-undef-dropped: wrong
define void @f(ptr %p) {
  [[store i32 undef, ptr %p|]]
  ret void
}

// indexed-store-forwarded: proved
define i32 @f(ptr %p, i64 %i, i32 %x) {
  %q = getelementptr i32, ptr %p, i64 %i
  store i32 %x, ptr %q
  [[%y = load i32, ptr %q|]]
  ret i32 [[%y|%x]]
}

// moved-lanes-stay-one-use: no proof
define <2 x i8> @f() {
  %v = select i1 undef, <2 x i8> <i8 1, i8 0>, <2 x i8> <i8 0, i8 1>
  %r = shufflevector <2 x i8> %v, <2 x i8> poison, <2 x i32> <i32 1, i32 0>
  ret <2 x i8> [[%r|<i8 1, i8 1>]]
}

// moved-lanes-gain-no-freedom: no finding
define <2 x i8> @f(i1 %c) {
  %v = select i1 %c, <2 x i8> <i8 1, i8 0>, <2 x i8> <i8 0, i8 1>
  %w = select i1 %c, <2 x i8> <i8 0, i8 1>, <2 x i8> <i8 1, i8 0>
  %r = shufflevector <2 x i8> %v, <2 x i8> poison, <2 x i32> <i32 1, i32 0>
  ret <2 x i8> [[%w|%r]]
}
