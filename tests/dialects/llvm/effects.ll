// with-use-call: proved
declare void @use(i8)
define i8 @f(i8 %x, i8 %y) {
  %n = xor i8 %x, -1
  call void @use(i8 %n)
  [[%r = sub i8 %n, %y|%s = add i8 %x, %y
  %r = xor i8 %s, -1]]
  ret i8 %r
}

// noalias-forward: proved
define i32 @f(ptr noalias %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  %r = load i32, ptr %p
  ret i32 [[%r|1]]
}

// noalias-reads: wrong
define i32 @f(ptr noalias %p, ptr %q) {
  store i32 1, ptr %p
  %r = load i32, ptr %q
  ret i32 [[%r|1]]
}

// noalias-added: wrong
define void @f(ptr [[|noalias]] %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  ret void
}

// noalias-call: no finding
declare void @g()
define i32 @f(ptr noalias %p) {
  store i32 1, ptr %p
  call void @g()
  %r = load i32, ptr %p
  ret i32 [[%r|1]]
}

// lifetime-dead-store: proved
declare void @g(ptr)
define void @f() {
  %p = alloca i32
  call void @llvm.lifetime.start.p0(ptr %p)
  call void @g(ptr %p)
  [[store i32 1, ptr %p|]]
  call void @llvm.lifetime.end.p0(ptr %p)
  ret void
}

// alloca-unescaped: proved
declare void @g()
define i32 @f() {
  %p = alloca i32
  store i32 1, ptr %p
  call void @g()
  %r = load i32, ptr %p
  ret i32 [[%r|1]]
}

// alloca-escaped: wrong
declare void @g(ptr)
define i32 @f() {
  %p = alloca i32
  store i32 1, ptr %p
  call void @g(ptr %p)
  %r = load i32, ptr %p
  ret i32 [[%r|1]]
}

// alloca-escaped-in-global: no proof
@G = global ptr null
declare void @g()
define i32 @f() {
  %p = alloca i32
  store ptr %p, ptr @G
  store i32 1, ptr %p
  call void @g()
  %r = load i32, ptr %p
  ret i32 [[%r|1]]
}

// malloc-free: proved
declare noalias ptr @malloc(i64) nounwind allockind("alloc,uninitialized") allocsize(0) "alloc-family"="malloc"
declare void @free(ptr allocptr captures(none)) nounwind allockind("free") "alloc-family"="malloc"
define i8 @f() {
  [[%p = call ptr @malloc(i64 1)
  store i8 1, ptr %p
  %r = load i8, ptr %p
  call void @free(ptr %p)|]]
  ret i8 [[%r|1]]
}

// malloc-may-fail: no proof
declare ptr @malloc(i64)
define ptr @f(i64 %n) {
  %p = call [[|nonnull]] ptr @malloc(i64 8)
  ret ptr %p
}

// malloc-null-branch: no proof
declare ptr @malloc(i64)
@G = global i8 0
define ptr @f() {
  %p = call ptr @malloc(i64 8)
  %c = icmp eq ptr %p, null
  %z = zext i1 %c to i8
  store i8 [[%z|0]], ptr @G
  ret ptr %p
}

// store-before-free: proved
declare void @free(ptr)
define void @f(ptr %p) {
  [[store i8 1, ptr %p|]]
  call void @free(ptr %p)
  ret void
}

// load-after-free: wrong
declare void @free(ptr)
define i8 @f(ptr %p) {
  [[%r = load i8, ptr %p|]]
  call void @free(ptr %p)
  [[|%r = load i8, ptr %p]]
  ret i8 %r
}

// calloc-zero: proved
declare ptr @calloc(i64, i64)
define i8 @f() {
  %p = call ptr @calloc(i64 1, i64 4)
  %r = load i8, ptr %p
  ret i8 [[%r|0]]
}

// call-dropped: wrong
declare void @g()
define void @f() {
  [[call void @g()|]]
  ret void
}

// call-tail-marked: proved
declare i8 @g(i8)
define i8 @f(i8 %x) {
  %r = [[|tail]] call i8 @g(i8 %x)
  ret i8 %r
}

// call-tail-alloca: wrong
declare void @g(ptr)
define void @f() {
  %a = alloca i8
  [[|tail]] call void @g(ptr %a)
  ret void
}

// call-nounwind-argument: wrong
declare void @g(i8) nounwind
define void @f(i8 %x) {
  call void @g(i8 [[%x|0]])
  ret void
}

// call-pure-merged: proved
declare i8 @g(i8) memory(none) nounwind willreturn
define i8 @f(i8 noundef %x) {
  %a = call i8 @g(i8 %x)
  [[%b = call i8 @g(i8 %x)|]]
  %r = add i8 %a, [[%b|%a]]
  ret i8 %r
}

// call-pure-dropped: proved
declare i8 @g(i8) memory(none) nounwind willreturn
define void @f(i8 %x) {
  [[%a = call i8 @g(i8 %x)|]]
  ret void
}

// call-may-loop-dropped: wrong
declare i8 @g(i8) memory(none) nounwind
define void @f(i8 %x) {
  [[%a = call i8 @g(i8 %x)|]]
  ret void
}

// call-pure-speculated: wrong
declare i8 @g(i8) memory(none) nounwind willreturn
define void @f(i8 %x) {
  [[|%a = call i8 @g(i8 %x)]]
  ret void
}

// call-reads-forward: proved
declare void @g() memory(read)
define i8 @f(ptr %p) {
  store i8 1, ptr %p
  call void @g()
  %r = load i8, ptr %p
  ret i8 [[%r|1]]
}

// call-reads-dead-store: no proof
declare i8 @g() memory(read)
define i8 @f(ptr %p) {
  [[store i8 1, ptr %p|]]
  %r = call i8 @g()
  store i8 2, ptr %p
  ret i8 %r
}

// call-reads-dropped: proved
declare i8 @g(ptr) memory(read) nounwind willreturn
define void @f(ptr %p) {
  [[%r = call i8 @g(ptr %p)|]]
  ret void
}

// call-argmem: proved
@G = global i8 0
declare void @g(ptr) memory(argmem: readwrite)
define i8 @f() {
  %a = alloca i8
  store i8 1, ptr @G
  call void @g(ptr %a)
  %r = load i8, ptr @G
  ret i8 [[%r|1]]
}

// call-argmem-alias: wrong
declare void @g(ptr) memory(argmem: readwrite)
define i8 @f(ptr %p, ptr %q) {
  store i8 1, ptr %p
  call void @g(ptr %q)
  %r = load i8, ptr %p
  ret i8 [[%r|1]]
}

// call-nocapture: proved
declare void @g(ptr captures(none))
declare void @h()
define i8 @f() {
  %a = alloca i8
  call void @g(ptr %a)
  store i8 1, ptr %a
  call void @h()
  %r = load i8, ptr %a
  ret i8 [[%r|1]]
}

// call-captures: wrong
declare void @g(ptr)
declare void @h()
define i8 @f() {
  %a = alloca i8
  call void @g(ptr %a)
  store i8 1, ptr %a
  call void @h()
  %r = load i8, ptr %a
  ret i8 [[%r|1]]
}

// call-readonly-argument: proved
declare void @g(ptr readonly)
define i8 @f() {
  %a = alloca i8
  store i8 1, ptr %a
  call void @g(ptr %a)
  %r = load i8, ptr %a
  ret i8 [[%r|1]]
}

// call-returned: proved
declare i8 @g(i8 returned)
define i8 @f(i8 %x) {
  %r = call i8 @g(i8 %x)
  ret i8 [[%r|%x]]
}

// call-byval: proved
declare void @g(ptr byval(i8))
define i8 @f() {
  %a = alloca i8
  store i8 1, ptr %a
  call void @g(ptr byval(i8) %a)
  %r = load i8, ptr %a
  ret i8 [[%r|1]]
}

// byval-dead-store: proved
define void @f(ptr byval(i32) align 4 %p) {
  [[store i32 1, ptr %p|]]
  ret void
}

// call-noreturn: proved
declare void @g() noreturn
define i8 @f() {
  call void @g()
  [[ret i8 1|unreachable]]
}

// call-division-hoisted: wrong
declare void @g()
define i8 @f(i8 %x) {
  [[|%r = udiv i8 1, %x]]
  call void @g()
  [[%r = udiv i8 1, %x|]]
  ret i8 %r
}

// call-willreturn-hoisted: no finding
declare void @g() willreturn nounwind
define i8 @f(i8 %x) {
  [[|%r = udiv i8 1, %x]]
  call void @g()
  [[%r = udiv i8 1, %x|]]
  ret i8 %r
}

// call-before-unreachable: wrong
declare void @g()
define void @f() {
  [[call void @g()|]]
  unreachable
}

// call-indirect: proved
define i8 @f(ptr %g, i8 %x) {
  %y = add i8 %x, 0
  %r = call i8 %g(i8 [[%y|%x]])
  ret i8 %r
}

// call-indirect-argument: wrong
define i8 @f(ptr %g, i8 %x) {
  %r = call i8 %g(i8 [[%x|1]])
  ret i8 %r
}

// call-vararg: proved
declare void @g(i8, ...)
define void @f(i8 %x) {
  %y = add i8 %x, 0
  call void (i8, ...) @g(i8 1, i8 [[%y|%x]])
  ret void
}

// call-vararg-changed: wrong
declare void @g(i8, ...)
define void @f(i8 %x) {
  call void (i8, ...) @g(i8 1, i8 [[%x|2]])
  ret void
}

// call-loaded-pointer: no finding
declare void @g(ptr)
define i8 @f(ptr %p) {
  %a = alloca i8
  call void @g(ptr %a)
  %q = load ptr, ptr %p
  %v = load i8, ptr %q
  %r = add i8 %v, 0
  ret i8 [[%r|%v]]
}

// attrs-inferred: proved
define [[|noundef]] i8 @f(i8 noundef %x) [[|local_unnamed_addr mustprogress nofree norecurse nosync nounwind willreturn memory(none)]] {
  %r = add i8 %x, 1
  ret i8 %r
}

// attrs-kept: proved
define dso_local signext i8 @f(ptr readonly captures(none) %p) nounwind uwtable "target-cpu"="x86-64" {
  %a = load i8, ptr %p
  [[%b = load i8, ptr %p|]]
  %r = and i8 %a, [[%b|-1]]
  ret i8 %r
}

// attrs-kept-wrong: wrong
define dso_local zeroext i8 @f(ptr readonly captures(none) %p, i8 signext %x) nounwind memory(read) {
  %a = load i8, ptr %p
  %r = [[add|sub]] i8 %a, %x
  ret i8 %r
}

// memory-none-added: wrong
define i8 @f(ptr %p) [[|memory(none)]] {
  %a = load i8, ptr %p
  ret i8 %a
}

// memory-read-inferred: proved
define i8 @f(ptr [[|readonly captures(none)]] %p) [[|memory(argmem: read)]] {
  %a = load i8, ptr %p
  ret i8 %a
}

// readonly-added: wrong
define void @f(ptr [[|readonly]] %p) {
  store i8 1, ptr %p
  ret void
}

// readonly-broken: proved
define i8 @f(ptr readonly %p) {
  store i8 1, ptr %p
  ret i8 [[0|1]]
}

// memory-read-broken: proved
define i8 @f(ptr %p) memory(read) {
  store i8 1, ptr %p
  ret i8 [[0|1]]
}

// noreturn-broken: proved
define i8 @f() noreturn {
  ret i8 [[0|1]]
}

// returned-inferred: proved
define i8 @f(i8 [[|returned]] %x) {
  ret i8 %x
}

// nocapture-added: no proof
define ptr @f(ptr [[|captures(none)]] %p) {
  ret ptr %p
}

// nounwind-added: wrong
declare void @g()
define void @f() [[|nounwind]] {
  call void @g()
  ret void
}

// loop-flag: no finding
declare void @g(i8)
define void @f(i8 %n) {
e:
  br label %l
l:
  %i = phi i8 [0, %e], [%j, %l]
  call void @g(i8 %i)
  %j = add [[nsw|]] i8 %i, 1
  %c = icmp ult i8 %j, %n
  br i1 %c, label %l, label %o
o:
  ret void
}

// function-address: no finding
declare void @g()
define i1 @f() {
  %r = icmp eq ptr @g, null
  %s = xor i1 %r, false
  ret i1 [[%s|false]]
}

// pure-two-arguments: wrong
declare i8 @g(i8) memory(none) nounwind willreturn
define i8 @f(i8 noundef %x, i8 noundef %y) {
  %a = call i8 @g(i8 %x)
  %b = call i8 @g(i8 %y)
  %r = sub i8 %a, [[%b|%a]]
  ret i8 %r
}

// pure-reordered: proved
declare i8 @g(i8) memory(none) nounwind willreturn
define i8 @f(i8 %x, i8 %y) {
  [[%a = call i8 @g(i8 %x)|]]
  %b = call i8 @g(i8 %y)
  [[|%a = call i8 @g(i8 %x)]]
  %r = sub i8 %a, %b
  ret i8 %r
}

// pure-merged-may-hang: proved
declare i8 @g(i8) memory(none)
define i8 @f(i8 noundef %x) {
  %a = call i8 @g(i8 %x)
  [[%b = call i8 @g(i8 %x)|]]
  %r = add i8 %a, [[%b|%a]]
  ret i8 %r
}

// pure-operand-rewritten: proved
declare i8 @g(i8) memory(none) nounwind
define i8 @f(i8 %x) {
  %y = [[mul i8 %x, 2|shl i8 %x, 1]]
  %a = call i8 @g(i8 %y)
  ret i8 %a
}

// pure-operand-refined: proved
declare i8 @g(i8) memory(none) nounwind willreturn
define i8 @f(i8 %x) {
  %y = add [[nsw|]] i8 %x, 1
  %a = call i8 @g(i8 %y)
  ret i8 %a
}

// pure-operand-poisoned: wrong
declare i8 @g(i8) memory(none) nounwind willreturn
define i8 @f(i8 %x) {
  %y = add [[|nsw]] i8 %x, 1
  %a = call i8 @g(i8 %y)
  ret i8 %a
}

// speculatable-hoisted: no finding
declare i8 @g(i8) memory(none) nounwind willreturn speculatable
define void @f(i8 %x) {
  [[|%a = call i8 @g(i8 %x)]]
  ret void
}

// reads-merged: proved
declare i8 @g(ptr) memory(read) nounwind willreturn
define i8 @f(ptr noundef %p) {
  %a = call i8 @g(ptr %p)
  [[%b = call i8 @g(ptr %p)|]]
  %r = add i8 %a, [[%b|%a]]
  ret i8 %r
}

// reads-merged-over-a-store: no proof
declare i8 @g(ptr) memory(read) nounwind willreturn
define i8 @f(ptr noundef %p) {
  %a = call i8 @g(ptr %p)
  store i8 1, ptr %p
  [[%b = call i8 @g(ptr %p)|]]
  %r = add i8 %a, [[%b|%a]]
  ret i8 %r
}

// reads-argument-dead-store: wrong
declare i8 @g(ptr) memory(argmem: read) nounwind willreturn
define i8 @f() {
  %a = alloca i8
  store i8 [[1|2]], ptr %a
  %r = call i8 @g(ptr %a)
  ret i8 %r
}

// writes-dead-alloca: no finding
declare void @g(ptr) memory(argmem: write) nounwind willreturn
define void @f() {
  [[%a = alloca i8
  call void @g(ptr %a)|]]
  ret void
}

// writes-argument-dropped: no proof
declare void @g(ptr) memory(argmem: write) nounwind willreturn
define void @f(ptr %p) {
  [[call void @g(ptr %p)|]]
  ret void
}

// call-promise-dropped: no finding
declare void @g()
define i8 @f(i8 %x) {
  call void @g() [[memory(none)|]]
  ret i8 %x
}

// call-promise-added: wrong
declare void @g()
define void @f() {
  call void @g() [[|nounwind]]
  ret void
}

// nocapture-still-written: wrong
declare void @g(ptr captures(none))
define i8 @f() {
  %a = alloca i8
  store i8 1, ptr %a
  call void @g(ptr %a)
  %r = load i8, ptr %a
  ret i8 [[%r|1]]
}

// readonly-then-captured: no proof
declare void @g(ptr readonly)
declare void @h()
define i8 @f() {
  %a = alloca i8
  store i8 1, ptr %a
  call void @g(ptr %a)
  call void @h()
  %r = load i8, ptr %a
  ret i8 [[%r|1]]
}

// readonly-after-escape: no proof
declare void @g(ptr readonly)
declare void @h(ptr)
define i8 @f() {
  %a = alloca i8
  call void @h(ptr %a)
  store i8 1, ptr %a
  call void @g(ptr %a)
  %r = load i8, ptr %a
  ret i8 [[%r|1]]
}

// readonly-of-the-caller: no proof
declare void @g(ptr readonly)
define i8 @f(ptr %a) {
  store i8 1, ptr %a
  call void @g(ptr %a)
  %r = load i8, ptr %a
  ret i8 [[%r|1]]
}

// nocapture-beside-captured: no proof
declare void @g(ptr captures(none), ptr)
declare void @h()
define i8 @f() {
  %a = alloca i8
  call void @g(ptr %a, ptr %a)
  store i8 1, ptr %a
  call void @h()
  %r = load i8, ptr %a
  ret i8 [[%r|1]]
}

// argmem-returns-its-argument: no proof
declare ptr @g(ptr) memory(none) nounwind willreturn
define i8 @f() {
  %a = alloca i8
  %p = call ptr @g(ptr %a)
  store i8 1, ptr %a
  store i8 2, ptr %p
  %r = load i8, ptr %a
  ret i8 [[%r|1]]
}

// argmem-pointer-changed: wrong
declare void @g(ptr) nounwind memory(argmem: readwrite)
define void @f(ptr %p, ptr %q) {
  call void @g(ptr [[%p|%q]])
  ret void
}

// nocapture-pointer-changed: wrong
declare void @g(ptr captures(none))
define void @f(ptr %p, ptr %q) {
  call void @g(ptr [[%p|%q]])
  ret void
}

// nocapture-store-dropped: wrong
declare void @g(ptr captures(none))
define void @f() {
  %a = alloca i8
  [[store i8 1, ptr %a|]]
  call void @g(ptr %a)
  ret void
}

// byval-forwarded: proved
declare void @g(ptr byval(i8))
define void @f(ptr %p) {
  [[%a = alloca i8
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %p, i64 1, i1 false)|]]
  call void @g(ptr byval(i8) [[%a|%p]])
  ret void
}

// noalias-result: no finding
declare noalias ptr @g()
define i8 @f(ptr %p) {
  %q = call ptr @g()
  store i8 1, ptr %p
  store i8 2, ptr %q
  %r = load i8, ptr %p
  ret i8 [[%r|1]]
}

// noalias-copied: no proof
define i8 @f(ptr noalias %p, ptr %s) {
  store ptr %p, ptr %s
  %q = load ptr, ptr %s
  store i8 1, ptr %p
  store i8 2, ptr %q
  %r = load i8, ptr %p
  ret i8 [[%r|1]]
}

// noalias-selected: wrong
define i8 @f(ptr noalias %p, ptr %s, i1 %c) {
  %q = select i1 %c, ptr %p, ptr %s
  store i8 1, ptr %p
  store i8 2, ptr %q
  %r = load i8, ptr %p
  ret i8 [[%r|1]]
}

// noalias-global: proved
@G = global i8 0
define i8 @f(ptr noalias %p) {
  store i8 1, ptr %p
  store i8 2, ptr @G
  %r = load i8, ptr %p
  ret i8 [[%r|1]]
}

// noalias-memmove: proved
define void @f(ptr noalias %p, ptr %q) {
  call void @llvm.[[memmove|memcpy]].p0.p0.i64(ptr %p, ptr %q, i64 8, i1 false)
  ret void
}

// noalias-load-added: wrong
define void @f(ptr noalias dereferenceable(1) %p, ptr %q) {
  store i8 1, ptr %q
  [[|%v = load i8, ptr %p]]
  ret void
}

// dereferenceable-is-no-read: wrong
define i8 @f(ptr readnone dereferenceable(1) %p) memory(none) {
  ret i8 [[0|1]]
}

// memory-none-own-alloca: wrong
define i8 @f() memory(none) {
  %a = alloca i8
  store i8 1, ptr %a
  %r = load i8, ptr %a
  ret i8 [[%r|2]]
}

// argmem-added-over-a-global: wrong
@G = global i8 0
define void @f() [[|memory(argmem: readwrite)]] {
  store i8 1, ptr @G
  ret void
}

// memory-none-added-over-a-call: no proof
declare void @g()
define void @f() [[|memory(none)]] {
  call void @g()
  ret void
}

// nounwind-inferred: proved
declare void @g() nounwind
define void @f() [[|nounwind]] {
  call void @g()
  ret void
}

// willreturn-added-over-a-loop: wrong
define void @f() [[|willreturn]] {
  br label %l
l:
  br label %l
}

// mustprogress-loop-dropped: proved
define void @f() mustprogress {
  [[br label %l
l:
  br label %l|ret void]]
}

// nofree-added: no proof
declare void @free(ptr)
define void @f(ptr %p) [[|nofree]] {
  call void @free(ptr %p)
  ret void
}

// returned-misplaced: no proof
define i8 @f(i8 [[|returned]] %x) {
  ret i8 0
}

// strlen-folded: no finding
@s = constant [3 x i8] c"ab\00"
declare i64 @strlen(ptr)
define i64 @f() {
  [[%r = call i64 @strlen(ptr @s)|]]
  ret i64 [[%r|2]]
}

// sqrt-folded: no finding
declare double @sqrt(double)
define double @f() {
  [[%r = call double @sqrt(double 4.0)|]]
  ret double [[%r|2.0]]
}

// denormal-flushed: no finding
define float @f() "denormal-fp-math"="positive-zero,positive-zero" {
  %r = fmul float 0x3800000000000000, 1.0
  ret float [[%r|0.0]]
}

// lifetime-markers-dropped: proved
declare void @g(ptr)
define void @f() {
  %a = alloca i8
  [[call void @llvm.lifetime.start.p0(ptr %a)|]]
  call void @g(ptr %a)
  [[call void @llvm.lifetime.end.p0(ptr %a)|]]
  ret void
}

// lifetime-end-hoisted: wrong
declare void @g(ptr)
define void @f() {
  %a = alloca i8
  call void @llvm.lifetime.start.p0(ptr %a)
  store i8 1, ptr %a
  [[|call void @llvm.lifetime.end.p0(ptr %a)]]
  call void @g(ptr %a)
  [[call void @llvm.lifetime.end.p0(ptr %a)|]]
  ret void
}

// lifetime-end-between-calls: wrong
declare void @g(ptr)
define void @f() {
  %a = alloca i8
  call void @g(ptr %a)
  [[|call void @llvm.lifetime.end.p0(ptr %a)]]
  call void @g(ptr %a)
  ret void
}

// lifetime-start-between-calls: wrong
declare void @g(ptr)
define void @f() {
  %a = alloca i8
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @g(ptr %a)
  [[|call void @llvm.lifetime.start.p0(ptr %a)]]
  call void @g(ptr %a)
  ret void
}

// malloc-null-check-dropped: proved
declare ptr @malloc(i64)
declare void @free(ptr)
define i1 @f() {
  [[%p = call ptr @malloc(i64 4)
  %r = icmp eq ptr %p, null
  call void @free(ptr %p)|]]
  ret i1 [[%r|false]]
}

// malloc-annotated: proved
declare noalias ptr @malloc(i64)
define ptr @f() {
  %p = call [[|dereferenceable_or_null(4)]] ptr @malloc(i64 4)
  ret ptr %p
}

// malloc-value-changed: wrong
declare ptr @malloc(i64)
define i8 @f() {
  %p = call ptr @malloc(i64 4)
  store i8 [[1|2]], ptr %p
  %r = load i8, ptr %p
  ret i8 %r
}

// malloc-kept: proved
declare ptr @malloc(i64)
define i8 @f() {
  %p = call ptr @malloc(i64 4)
  store i8 1, ptr %p
  %r = load i8, ptr %p
  ret i8 [[%r|1]]
}

// free-null: proved
declare void @free(ptr)
define void @f() {
  [[call void @free(ptr null)|]]
  ret void
}

// callee-inlined: no finding
define i8 @f(i8 %x) {
  %r = [[call i8 @g(i8 %x)|add i8 %x, 1]]
  ret i8 %r
}
define i8 @g(i8 %x) nounwind memory(none) {
  %r = add i8 %x, 1
  ret i8 %r
}

// callee-byval-inlined: wrong
define void @f(ptr %p) {
  [[call void @g(ptr byval(i8) %p)|store i8 1, ptr %p]]
  ret void
}
define void @g(ptr byval(i8) %p) {
  store i8 1, ptr %p
  ret void
}

// tail-with-private-alloca: proved
declare void @g()
define void @f() {
  %a = alloca i8
  [[|tail]] call void @g()
  ret void
}

// tail-with-borrowed-alloca: no proof
declare void @g(ptr captures(none))
define void @f() {
  %a = alloca i8
  [[|tail]] call void @g(ptr %a)
  ret void
}

// tail-with-byval-argument: wrong
declare void @g(ptr)
define void @f(ptr byval(i8) %a) {
  [[|tail]] call void @g(ptr %a)
  ret void
}

// store-sunk-past-a-pure-call: no proof
declare void @g() memory(none)
define void @f(ptr %p) {
  [[store i8 1, ptr %p|]]
  call void @g()
  [[|store i8 1, ptr %p]]
  ret void
}

// store-hoisted-past-a-pure-call: wrong
declare void @g() memory(none) nounwind
define void @f(ptr %p) {
  [[|store i8 1, ptr %p]]
  call void @g()
  [[store i8 1, ptr %p|]]
  ret void
}

// signext-call: proved
declare signext i8 @g(i8 signext)
define i8 @f(i8 %x) {
  %y = add i8 %x, 0
  %r = call signext i8 @g(i8 signext [[%y|%x]])
  ret i8 %r
}

// signext-call-changed: wrong
declare signext i8 @g(i8 signext)
define i8 @f(i8 %x) {
  %r = call signext i8 @g(i8 signext [[1|2]])
  ret i8 %r
}

// sret-changed: wrong
define void @f(ptr noalias sret(i8) %p) {
  store i8 [[1|2]], ptr %p
  ret void
}

// use-pointer: proved
declare void @use(ptr)
define i8 @f(ptr %p) {
  %q = getelementptr [[i32, ptr %p, i64 1|i8, ptr %p, i64 4]]
  call void @use(ptr %q)
  %r = load i8, ptr %q
  ret i8 %r
}

// nocapture-added-to-a-member: no proof
define {ptr} @f(ptr [[|captures(none)]] %p) {
  %r = insertvalue {ptr} poison, ptr %p, 0
  ret {ptr} %r
}

// nocapture-added-to-a-store: no proof
define void @f(ptr [[|captures(none)]] %p, ptr %q) {
  store ptr %p, ptr %q
  ret void
}

// readonly-added-over-a-call: no proof
declare void @g(ptr)
define void @f(ptr [[|readonly]] %p) {
  call void @g(ptr %p)
  ret void
}

// readonly-added-over-a-copy: no proof
define void @f(ptr [[|readonly]] %p) {
  %a = alloca ptr
  store ptr %p, ptr %a
  %q = load ptr, ptr %a
  store i8 1, ptr %q
  ret void
}

// readonly-added-over-an-atomic: wrong
define void @f(ptr [[|readonly]] %p) {
  %r = atomicrmw add ptr %p, i8 1 monotonic
  ret void
}

// readonly-of-an-array-member: no proof
define void @f([1 x ptr] %s) [[|memory(read)]] {
  %p = extractvalue [1 x ptr] %s, 0
  store i8 1, ptr %p
  ret void
}

// argmem-through-a-vector: no proof
define i8 @f(<1 x ptr> %s) memory(argmem: readwrite) {
  %p = extractelement <1 x ptr> %s, i64 0
  store i8 1, ptr %p
  ret i8 [[0|1]]
}

// readonly-frozen: wrong
define void @f(ptr [[|readonly]] noundef %p) {
  %q = freeze ptr %p
  store i8 1, ptr %q
  ret void
}

// readonly-through-an-integer: wrong
define void @f(ptr [[|readonly]] %p) {
  %i = ptrtoint ptr %p to i64
  %q = inttoptr i64 %i to ptr
  store i8 1, ptr %q
  ret void
}

// argmem-through-a-callee: no proof
declare ptr @g(ptr) memory(none)
define i8 @f(ptr %p) memory(argmem: readwrite) {
  %q = call ptr @g(ptr %p)
  store i8 1, ptr %q
  ret i8 [[0|1]]
}

// noalias-through-a-callee: no proof
declare ptr @g(ptr)
define i8 @f(ptr noalias %p) {
  %q = call ptr @g(ptr %p)
  store i8 1, ptr %p
  store i8 2, ptr %q
  %r = load i8, ptr %p
  ret i8 [[%r|1]]
}

// errno-kept: no proof
declare void @g() memory(errnomem: write)
define i32 @f(ptr %p) {
  store i32 1, ptr %p
  call void @g()
  %r = load i32, ptr %p
  ret i32 [[%r|1]]
}

// hidden-writes-merged: wrong
declare void @g() memory(inaccessiblemem: readwrite) nounwind willreturn
define void @f() {
  call void @g()
  [[call void @g()|]]
  ret void
}

// hidden-reads-merged: no proof
declare i8 @g() memory(inaccessiblemem: read) nounwind willreturn
declare void @h() memory(inaccessiblemem: write)
define i8 @f() {
  %a = call i8 @g()
  call void @h()
  [[%b = call i8 @g()|]]
  ret i8 [[%b|%a]]
}

// reads-across-a-branch: no proof
declare i8 @g(ptr) memory(read) nounwind willreturn
define i8 @f(ptr %p, ptr %q) {
  %a = call i8 @g(ptr %p)
  %b = call i8 @g(ptr [[%q|%p]])
  ret i8 %b
}

// reads-in-a-loop: wrong
declare i1 @g() memory(read) nounwind willreturn
define i8 @f() {
  br label %l
l:
  %c = call i1 @g()
  br i1 %c, label %l, label %o
o:
  ret i8 [[0|1]]
}

// noreturn-call-changed: wrong
declare void @g(i8) noreturn
define void @f() {
  call void @g(i8 [[1|2]])
  unreachable
}

// noreturn-then-division: proved
declare void @g() noreturn nounwind
define i8 @f(i8 %x) {
  call void @g()
  [[%r = udiv i8 1, %x
  ret i8 %r|unreachable]]
}

// willreturn-before-unreachable: proved
declare void @g() willreturn nounwind
define void @f() {
  [[call void @g()|]]
  unreachable
}

// tail-dropped: no finding
declare void @g(ptr)
define void @f() {
  %a = alloca i8
  [[tail|]] call void @g(ptr %a)
  ret void
}

// assume-in-a-pure-function: wrong
define i8 @f(i1 %c) nounwind willreturn memory(none) {
  call void @llvm.assume(i1 %c)
  ret i8 [[0|1]]
}

// loop-must-progress: proved
define void @f() {
  [[br label %l
l:
  br label %l, !llvm.loop !0|ret void]]
}
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}

// byval-dropped: no proof
define i8 @f(ptr [[byval(i8)|]] %p) {
  %r = load i8, ptr %p
  ret i8 %r
}

// byval-dropped-from-a-call: no proof
declare void @g(ptr)
define void @f(ptr %p) {
  call void @g(ptr [[byval(i8)|]] %p)
  ret void
}

// byval-is-apart: proved
define i8 @f(ptr byval(i8) %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  %r = load i8, ptr %p
  ret i8 [[%r|1]]
}

// byval-store-dropped: wrong
declare void @g(ptr byval(i8))
define void @f(ptr %p) {
  [[store i8 1, ptr %p|]]
  call void @g(ptr byval(i8) %p)
  store i8 2, ptr %p
  ret void
}

// byval-load-added: proved
define void @f(ptr byval(i32) align 4 %p) {
  [[|%v = load i32, ptr %p, align 4]]
  ret void
}

// byval-load-too-wide: wrong
define void @f(ptr byval(i16) align 4 %p) {
  [[|%v = load i32, ptr %p, align 4]]
  ret void
}

// byval-value-changed: wrong
define i32 @f(ptr byval({i32, i32}) align 4 %p) {
  %q = getelementptr i32, ptr %p, i64 [[0|1]]
  %v = load i32, ptr %q
  ret i32 %v
}

// byval-made-readonly: wrong
define void @f(ptr byval(i8) [[|readonly]] %p) {
  store i8 1, ptr %p
  ret void
}

// byval-in-a-pure-function: wrong
define i8 @f(ptr byval(i8) %p) memory(argmem: read) {
  store i8 1, ptr %p
  ret i8 [[0|1]]
}

// byval-tail-marked: proved
declare void @g(ptr byval(i8))
define void @f() {
  %a = alloca i8
  store i8 1, ptr %a
  [[|tail]] call void @g(ptr byval(i8) %a)
  ret void
}

// memcpy-forwarded: proved
define void @f(ptr noalias %p, ptr %q) {
  [[%a = alloca [16 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %q, i64 16, i1 false)|]]
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr [[%a|%q]], i64 16, i1 false)
  ret void
}

// unused-result-is-no-poison: wrong
declare noundef i32 @g(ptr) nounwind willreturn memory(read)
define i32 @f(ptr %p, i32 %x) { %r = call i32 @g(ptr %p)
  ret i32 [[%x|7]] }

// unused-result-at-the-call-is-no-poison: wrong
declare ptr @g() nounwind willreturn memory(read)
define void @f(ptr %p) { %r = call dereferenceable(4) ptr @g()
  store i32 [[1|2]], ptr %p
  ret void }

// unused-defined-result-is-dropped: proved
declare noundef i32 @g(ptr) nounwind willreturn memory(read)
define i32 @f(ptr %p, i32 %x) { [[%r = call i32 @g(ptr %p)|]]
  ret i32 %x }

// another-loop-must-progress: wrong
define i32 @f(i1 noundef %c) { br i1 %c, label %spin, label %once
spin: [[br label %spin|ret i32 1]]
once: br i1 false, label %once, label %out, !llvm.loop !0
out: ret i32 0 }
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}

// a-callee-must-progress: wrong
define i32 @f(i1 noundef %c) { br i1 %c, label %spin, label %out
spin: [[br label %spin|ret i32 1]]
out: %r = call i32 @g()
  ret i32 %r }
define internal i32 @g() mustprogress { ret i32 0 }

// only-the-caller-must-progress: wrong
define i32 @f(i1 noundef %c) mustprogress { br i1 %c, label %a, label %out
a: [[call void @g()|]]
  ret i32 1
out: ret i32 0 }
define internal void @g() { br label %spin
spin: br label %spin }

// this-loop-must-progress: proved
define i32 @f(i1 noundef %c) { br i1 %c, label %spin, label %out
spin: [[br label %spin, !llvm.loop !0|ret i32 1]]
out: ret i32 0 }
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}

// volatile-access-captures: no proof
define i32 @f(ptr [[|captures(none)]] %p) { %r = load volatile i32, ptr %p
  ret i32 %r }

// pure-callee-may-call-back: no proof
declare i32 @g(i32) nounwind willreturn memory(none)
define i32 @f(i32 noundef %x) [[|norecurse]] { %r = call i32 @g(i32 %x)
  ret i32 %r }

// poison-becomes-an-uncaptured-pointer: no proof
define ptr @f(ptr captures(none) %p) { ret ptr [[poison|%p]] }

// uncaptured-pointer-is-stored-for-poison: no proof
define void @f(ptr captures(none) %p, ptr %q) { store ptr [[poison|%p]], ptr %q
  ret void }

// allocation-in-a-function-without-memory: no proof
declare ptr @malloc(i64)
define i32 @f(i32 %x) memory(none) { [[|%p = call ptr @malloc(i64 4)]]
  ret i32 %x }

// mismatched-convention-is-undefined: no finding
define i32 @f(i32 %x) { %r = call i32 @g(i32 %x)
  ret i32 [[%r|poison]] }
define internal fastcc i32 @g(i32 %x) { ret i32 %x }

// flag-of-a-call-with-a-body: no finding
define i1 @f(float noundef %x) { %r = call nnan float @g(float %x)
  %c = fcmp uno float %r, 0.0
  ret i1 [[%c|false]] }
define float @g(float %x) { ret float %x }

// mode-of-a-callee-with-a-body: no finding
define i1 @f(float noundef %x) { %c = call i1 @g(float %x)
  ret i1 [[%c|false]] }
define i1 @g(float %x) "no-nans-fp-math"="true" { %c = fcmp uno float %x, 0.0
  ret i1 %c }
