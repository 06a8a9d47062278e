// range-relied-on: proved
define i1 @f(i8 range(i8 0, 10) %x) {
  %r = icmp ult i8 %x, 10
  ret i1 [[%r|true]]
}

// range-overrated: wrong
define i1 @f(i8 range(i8 0, 10) %x) {
  %r = icmp ult i8 %x, 9
  ret i1 [[%r|true]]
}

// range-that-wraps: proved
define <2 x i1> @f(<2 x i8> range(i8 -3, 3) %x) {
  %r = icmp slt <2 x i8> %x, splat (i8 3)
  ret <2 x i1> [[%r|splat (i1 true)]]
}

// range-is-poison-and-not-undefined: wrong
define i8 @f(i8 range(i8 1, 10) %x) {
  [[|%r = udiv i8 1, %x]]
  ret i8 0
}

// range-with-noundef-is-undefined: proved
define i8 @f(i8 noundef range(i8 1, 10) %x) {
  [[|%r = udiv i8 1, %x]]
  ret i8 0
}

// range-inferred: proved
define [[|range(i8 0, 4)]] i8 @f(i8 %x) {
  %r = and i8 %x, 3
  ret i8 %r
}

// range-inferred-too-tight: wrong
define [[|range(i8 0, 3)]] i8 @f(i8 %x) {
  %r = and i8 %x, 3
  ret i8 %r
}

// noundef-dropped: proved
define i8 @f(i8 [[noundef|]] %x) {
  ret i8 %x
}

// noundef-added: wrong
define i8 @f(i8 [[|noundef]] %x) {
  ret i8 %x
}

// noundef-inferred: proved
define [[|noundef]] i8 @f(i8 %x) {
  %r = freeze i8 %x
  ret i8 %r
}

// noundef-result-of-undef: wrong
define [[|noundef]] i8 @f() {
  %r = or i8 undef, 1
  ret i8 %r
}

// noundef-added-to-a-call: wrong
declare void @g(i8)
define void @f(i8 %x) {
  call void @g(i8 [[|noundef]] %x)
  ret void
}

// noundef-dropped-from-a-call: proved
declare void @g(i8)
define void @f(i8 %x) {
  call void @g(i8 [[noundef|]] %x)
  ret void
}

// nonnull-relied-on: proved
define i1 @f(ptr nonnull %p) {
  %r = icmp eq ptr %p, null
  ret i1 [[%r|false]]
}

// nonnull-added: wrong
define [[|nonnull]] ptr @f(ptr %p) {
  ret ptr %p
}

// alignment-relied-on: proved
define i32 @f(ptr align 8 %p) {
  %r = load i32, ptr %p, align [[1|8]]
  ret i32 %r
}

// alignment-overrated: wrong
define i32 @f(ptr align 4 %p) {
  %r = load i32, ptr %p, align [[1|8]]
  ret i32 %r
}

// dereferenceable-load-added: proved
define void @f(ptr dereferenceable(4) %p) {
  [[|%r = load i32, ptr %p, align 1]]
  ret void
}

// dereferenceable-overrated: wrong
define void @f(ptr dereferenceable(3) %p) {
  [[|%r = load i32, ptr %p, align 1]]
  ret void
}

// dereferenceable-or-null: wrong
define void @f(ptr dereferenceable_or_null(4) %p) {
  [[|%r = load i32, ptr %p, align 1]]
  ret void
}

// callee-with-a-range-inlined: proved
define i8 @f(i8 %x) {
  %r = [[call i8 @g(i8 %x)|and i8 %x, 3]]
  ret i8 %r
}
define i8 @g(i8 range(i8 0, 4) %x) { ret i8 %x }

// sign-extension-dropped: no proof
define i8 @f(i8 [[signext|]] %x) {
  ret i8 %x
}

// noalias-relied-on: no finding
define i8 @f(ptr noalias %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  %r = load i8, ptr %p
  ret i8 [[%r|1]]
}
