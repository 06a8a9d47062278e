// select-eq-pointer: no proof
define ptr @f(ptr %x, ptr %y) {
  %c = icmp eq ptr %x, %y
  %r = select i1 %c, ptr %x, ptr %y
  ret ptr [[%r|%y]]
}

// ptrmask: no finding
define ptr @f(ptr %p) {
  %r = call ptr @llvm.ptrmask.p0.i64(ptr %p, i64 -1)
  ret ptr [[%r|%p]]
}

// vec-ptr-cmp: no finding
define <2 x i1> @f(<2 x ptr> %p) {
  %r = icmp eq <2 x ptr> %p, %p
  ret <2 x i1> [[%r|splat (i1 true)]]
}

// vec-ptrtoint: no finding
define <2 x i32> @f(<2 x ptr> %p) {
  [[%r = ptrtoint <2 x ptr> %p to <2 x i32>|%w = ptrtoint <2 x ptr> %p to <2 x i64>
  %r = trunc <2 x i64> %w to <2 x i32>]]
  ret <2 x i32> %r
}

// store-forward: proved
define i32 @f(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %r = load i32, ptr %p
  ret i32 [[%r|%x]]
}

// store-forward-alias: wrong
define i32 @f(ptr %p, ptr %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  %r = load i32, ptr %p
  ret i32 [[%r|1]]
}

// store-forward-i64: proved
define i64 @f(ptr %p, i64 %x) {
  store i64 %x, ptr %p
  %r = load i64, ptr %p
  ret i64 [[%r|%x]]
}

// dead-store: proved
define void @f(ptr %p) {
  [[store i16 1, ptr %p|]]
  store i32 2, ptr %p
  ret void
}

// dead-store-partial: wrong
define void @f(ptr %p) {
  [[store i32 1, ptr %p|]]
  store i16 2, ptr %p
  ret void
}

// store-of-load: proved
define void @f(ptr %p) {
  %v = load i32, ptr %p
  [[store i32 %v, ptr %p|]]
  ret void
}

// stores-merged: proved
define void @f(ptr %p) {
  [[store i8 1, ptr %p
  %q = getelementptr i8, ptr %p, i64 1
  store i8 2, ptr %q|store i16 513, ptr %p, align 1]]
  ret void
}

// stores-merged-be: wrong
target datalayout = "E"
define void @f(ptr %p) {
  [[store i8 1, ptr %p
  %q = getelementptr i8, ptr %p, i64 1
  store i8 2, ptr %q|store i16 513, ptr %p, align 1]]
  ret void
}

// align-raised: wrong
define i32 @f(ptr %p) {
  %r = load i32, ptr %p, align [[1|4]]
  ret i32 %r
}

// align-alloca: no proof
define i32 @f() {
  %p = alloca i32, align 1
  store i32 1, ptr %p, align [[1|4]]
  ret i32 0
}

// load-speculated: wrong
define i32 @f(i1 %c, ptr %p) {
e:
  [[|%v = load i32, ptr %p]]
  br i1 %c, label %a, label %b
a:
  [[%v = load i32, ptr %p|]]
  ret i32 %v
b:
  ret i32 0
}

// load-widened: wrong
define i8 @f(ptr %p) {
  [[%r = load i8, ptr %p|%w = load i16, ptr %p, align 1
  %r = trunc i16 %w to i8]]
  ret i8 %r
}

// load-narrowed: proved
define i8 @f(ptr %p) {
  [[%w = load i32, ptr %p
  %r = trunc i32 %w to i8|%r = load i8, ptr %p]]
  ret i8 %r
}

// load-float: proved
define float @f(ptr %p) {
  [[%w = load i32, ptr %p
  %r = bitcast i32 %w to float|%r = load float, ptr %p]]
  ret float %r
}

// load-select: proved
define i32 @f(i1 %c, ptr align 4 dereferenceable(4) %p, ptr align 4 dereferenceable(4) %q) {
  [[%s = select i1 %c, ptr %p, ptr %q
  %r = load i32, ptr %s|%a = load i32, ptr %p
  %b = load i32, ptr %q
  %r = select i1 %c, i32 %a, i32 %b]]
  ret i32 %r
}

// bool-in-memory: proved
define i1 @f(i1 %x) {
  [[%p = alloca i1
  store i1 %x, ptr %p
  %r = load i1, ptr %p|]]
  ret i1 [[%r|%x]]
}

// store-introduced: no proof
define void @f(ptr dereferenceable(4) align 4 %p) {
  [[|%v = load i32, ptr %p
  store i32 %v, ptr %p]]
  ret void
}

// volatile-dropped: wrong
define void @f(ptr %p) {
  [[%v = load volatile i32, ptr %p|]]
  ret void
}

// volatile-kept: proved
define i32 @f(ptr %p) {
  %v = load volatile i32, ptr %p
  %r = add i32 %v, 0
  ret i32 [[%r|%v]]
}

// volatile-store-value: wrong
define void @f(ptr %p) {
  store volatile i32 [[1|2]], ptr %p
  ret void
}

// md-tbaa: no finding
define i32 @f(ptr %p) {
  store i32 1, ptr %p, !tbaa !0
  [[%r = load i32, ptr %p, !tbaa !0|]]
  ret i32 [[%r|1]]
}
!0 = !{!1, !1, i64 0}
!1 = !{!"int", !2, i64 0}
!2 = !{!"root"}

// md-invariant: no finding
define i32 @f(ptr %p) {
  %r = load i32, ptr %p[[, !invariant.load !0|]]
  ret i32 %r
}
!0 = !{}

// md-deref: no finding
define ptr @f(ptr %p) {
  %r = load ptr, ptr %p[[, !dereferenceable !0|]]
  ret ptr %r
}
!0 = !{i64 4}

// sroa-struct: proved
define i32 @f(i32 %x, i64 %y) {
  [[%p = alloca {i32, i64}
  %q = getelementptr inbounds {i32, i64}, ptr %p, i32 0, i32 1
  store i32 %x, ptr %p
  store i64 %y, ptr %q
  %r = load i32, ptr %p|]]
  ret i32 [[%r|%x]]
}

// sroa-struct-dl: proved
target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128"
define i32 @f(i32 %x, i64 %y) {
  [[%p = alloca {i32, i64}
  %q = getelementptr inbounds {i32, i64}, ptr %p, i32 0, i32 1
  store i32 %x, ptr %p
  store i64 %y, ptr %q
  %r = load i32, ptr %p|]]
  ret i32 [[%r|%x]]
}

// gep-struct-default: proved
define ptr @f(ptr %p) {
  %q = getelementptr [[{i32, i64}, ptr %p, i32 0, i32 1|i8, ptr %p, i64 4]]
  ret ptr %q
}

// gep-struct-dl: wrong
target datalayout = "e-m:e-i64:64-i128:128-f80:128-n8:16:32:64-S128"
define ptr @f(ptr %p) {
  %q = getelementptr [[{i32, i64}, ptr %p, i32 0, i32 1|i8, ptr %p, i64 4]]
  ret ptr %q
}

// gep-struct-f64: wrong
target datalayout = "e-f64:32:64"
define ptr @f(ptr %p) {
  %q = getelementptr [[{i32, double}, ptr %p, i32 0, i32 1|i8, ptr %p, i64 8]]
  ret ptr %q
}

// gep-index-32: no proof
target datalayout = "e-p:64:64:64:32"
define ptr @f(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 4294967296
  %c = icmp eq ptr %p, %q
  %r = select i1 %c, ptr null, ptr %p
  ret ptr [[%r|%p]]
}

// pointers-32: proved
target datalayout = "e-p:32:32"
define i32 @f(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  %r = load i32, ptr %p
  ret i32 [[%r|%x]]
}

// lifetime-sroa: proved
define i32 @f(i32 %x) {
  [[%p = alloca i32
  call void @llvm.lifetime.start.p0(ptr %p)
  store i32 %x, ptr %p
  %r = load i32, ptr %p
  call void @llvm.lifetime.end.p0(ptr %p)|]]
  ret i32 [[%r|%x]]
}

// lifetime-load-sunk: wrong
define i32 @f(i32 %x) {
  %p = alloca i32
  call void @llvm.lifetime.start.p0(ptr %p)
  store i32 %x, ptr %p
  [[%r = load i32, ptr %p|]]
  call void @llvm.lifetime.end.p0(ptr %p)
  [[|%r = load i32, ptr %p]]
  ret i32 %r
}

// lifetime-store-hoisted: wrong
define i32 @f() {
  %p = alloca i32
  [[|store i32 1, ptr %p]]
  call void @llvm.lifetime.start.p0(ptr %p)
  [[store i32 1, ptr %p|]]
  %r = load i32, ptr %p
  ret i32 %r
}

// lifetime-restarted: proved
define i32 @f() {
  %p = alloca i32
  call void @llvm.lifetime.start.p0(ptr %p)
  store i32 1, ptr %p
  call void @llvm.lifetime.end.p0(ptr %p)
  call void @llvm.lifetime.start.p0(ptr %p)
  %r = load i32, ptr %p
  ret i32 [[%r|undef]]
}

// alloca-of-pointer: proved
define i32 @f(ptr %p) {
  [[%a = alloca ptr
  store ptr %p, ptr %a
  %q = load ptr, ptr %a|]]
  %r = load i32, ptr [[%q|%p]]
  ret i32 %r
}

// pointer-forward: proved
define ptr @f(ptr %p, ptr %q) {
  store ptr %q, ptr %p
  %r = load ptr, ptr %p
  ret ptr [[%r|%q]]
}

// pointer-stored-other: wrong
define void @f(ptr %p, ptr %q) {
  store ptr [[%q|%p]], ptr %p
  ret void
}

// gep-merged: proved
define ptr @f(ptr %p) {
  [[%a = getelementptr inbounds i32, ptr %p, i64 1
  %r = getelementptr inbounds i32, ptr %a, i64 2|%r = getelementptr inbounds nuw i8, ptr %p, i64 12]]
  ret ptr %r
}

// gep-merged-variable: proved
define ptr @f(ptr %p, i64 %i, i64 %j) {
  [[%a = getelementptr i32, ptr %p, i64 %i
  %r = getelementptr i32, ptr %a, i64 %j|%k = add i64 %i, %j
  %r = getelementptr i32, ptr %p, i64 %k]]
  ret ptr %r
}

// gep-split-inbounds: wrong
define ptr @f(ptr %p, i64 %i, i64 %j) {
  [[%k = add i64 %i, %j
  %r = getelementptr inbounds i8, ptr %p, i64 %k|%a = getelementptr inbounds i8, ptr %p, i64 %i
  %r = getelementptr inbounds i8, ptr %a, i64 %j]]
  ret ptr %r
}

// gep-inbounds-added: wrong
define ptr @f(ptr %p) {
  %r = getelementptr [[|inbounds]] i8, ptr %p, i64 1
  ret ptr %r
}

// gep-cmp-eq: proved
define i1 @f(ptr %p, i64 %i, i64 %j) {
  [[%a = getelementptr i8, ptr %p, i64 %i
  %b = getelementptr i8, ptr %p, i64 %j
  %r = icmp eq ptr %a, %b|%r = icmp eq i64 %i, %j]]
  ret i1 %r
}

// gep-cmp-ult: proved
define i1 @f(ptr %p, i64 %i, i64 %j) {
  [[%a = getelementptr inbounds i8, ptr %p, i64 %i
  %b = getelementptr inbounds i8, ptr %p, i64 %j
  %r = icmp ult ptr %a, %b|%r = icmp slt i64 %i, %j]]
  ret i1 %r
}

// gep-cmp-ult-wraps: wrong
define i1 @f(ptr %p, i64 %i) {
  [[%a = getelementptr i8, ptr %p, i64 %i
  %r = icmp ult ptr %a, %p|%r = icmp slt i64 %i, 0]]
  ret i1 %r
}

// gep-null: proved
define i1 @f(ptr %p, i64 %i) {
  %a = getelementptr inbounds i8, ptr %p, i64 %i
  %r = icmp eq ptr [[%a|%p]], null
  ret i1 %r
}

// gep-null-wraps: wrong
define i1 @f(ptr %p, i64 %i) {
  %a = getelementptr i8, ptr %p, i64 %i
  %r = icmp eq ptr [[%a|%p]], null
  ret i1 %r
}

// ptr-diff: proved
define i64 @f(ptr %p, i64 %i) {
  %a = getelementptr i8, ptr %p, i64 %i
  %x = ptrtoint ptr %a to i64
  %y = ptrtoint ptr %p to i64
  %r = sub i64 %x, %y
  ret i64 [[%r|%i]]
}

// ptrtoint-cmp: proved
define i1 @f(ptr %p, ptr %q) {
  [[%x = ptrtoint ptr %p to i64
  %y = ptrtoint ptr %q to i64
  %r = icmp eq i64 %x, %y|%r = icmp eq ptr %p, %q]]
  ret i1 %r
}

// ptrtoint-null: proved
define i1 @f(ptr %p) {
  [[%x = ptrtoint ptr %p to i64
  %r = icmp eq i64 %x, 0|%r = icmp eq ptr %p, null]]
  ret i1 %r
}

// inttoptr-roundtrip: proved
define i64 @f(i64 %x) {
  %p = inttoptr i64 %x to ptr
  %r = ptrtoint ptr %p to i64
  ret i64 [[%r|%x]]
}

// ptrtoint-high-bits: no proof
define i64 @f(ptr %p) {
  %x = ptrtoint ptr %p to i64
  %r = lshr i64 %x, 63
  ret i64 [[%r|0]]
}

// global-address: no proof
@a = global i8 0
define i1 @f() {
  %x = ptrtoint ptr @a to i64
  %r = icmp ult i64 %x, 4611686018427387904
  ret i1 [[%r|true]]
}

// global-order: no proof
@a = global i8 0
@b = global i8 0
define i1 @f() {
  %r = icmp ult ptr @a, @b
  %s = icmp ult ptr @a, @b
  ret i1 [[%r|true]]
}

// allocas-differ: proved
define i1 @f() {
  %a = alloca i8
  %b = alloca i8
  %r = icmp eq ptr %a, %b
  ret i1 [[%r|false]]
}

// alloca-not-null: proved
define i1 @f() {
  %a = alloca i8
  %r = icmp eq ptr %a, null
  ret i1 [[%r|false]]
}

// alloca-not-argument: no finding
define i1 @f(ptr %p) {
  %a = alloca i8
  %r = icmp eq ptr %a, %p
  ret i1 [[%r|false]]
}

// loaded-not-null: proved
define i1 @f(ptr %p) {
  %v = load i8, ptr %p
  %r = icmp eq ptr %p, null
  ret i1 [[%r|false]]
}

// null-valid: no proof
define i8 @f() null_pointer_is_valid {
  [[%v = load i8, ptr null
  ret i8 %v|unreachable]]
}

// global-const: proved
@t = constant [3 x i32] [i32 1, i32 2, i32 3]
define i32 @f() {
  %r = load i32, ptr getelementptr (i8, ptr @t, i64 4)
  ret i32 [[%r|2]]
}

// global-const-struct: proved
@t = constant {i8, i32} {i8 1, i32 2}
define i32 @f() {
  %r = load i32, ptr getelementptr (i8, ptr @t, i64 4)
  ret i32 [[%r|2]]
}

// global-const-zero: proved
@t = constant [4 x i32] zeroinitializer
define i32 @f(i64 %i) {
  %p = getelementptr i32, ptr @t, i64 %i
  %r = load i32, ptr %p
  ret i32 [[%r|0]]
}

// global-const-pointer: no finding
@a = global i8 0
@t = constant ptr @a
define ptr @f() {
  %r = load ptr, ptr @t
  ret ptr [[%r|@a]]
}

// global-mutable: wrong
@t = global i32 1
define i32 @f() {
  %r = load i32, ptr @t
  ret i32 [[%r|1]]
}

// global-odr: proved
@t = linkonce_odr constant i32 1
define i32 @f() {
  %r = load i32, ptr @t
  ret i32 [[%r|1]]
}

// globals-apart: proved
@a = global i32 0
@b = external global i32
define i32 @f() {
  store i32 1, ptr @a
  store i32 2, ptr @b
  %r = load i32, ptr @a
  ret i32 [[%r|1]]
}

// global-alias-arg: wrong
@a = global i32 0
define i32 @f(ptr %p) {
  store i32 1, ptr %p
  store i32 2, ptr @a
  %r = load i32, ptr %p
  ret i32 [[%r|1]]
}

// memcpy-as-load: proved
define void @f(ptr %p, ptr %q) {
  [[call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 1, i1 false)|%v = load i8, ptr %q
  store i8 %v, ptr %p]]
  ret void
}

// memcpy-as-wide-load: wrong
define void @f(ptr %p, ptr %q) {
  [[call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 2, i1 false)|%v = load i16, ptr %q, align 1
  store i16 %v, ptr %p, align 1]]
  ret void
}

// memset-as-store: proved
define void @f(ptr %p) {
  [[call void @llvm.memset.p0.i64(ptr align 4 %p, i8 1, i64 4, i1 false)|store i32 16843009, ptr %p, align 4]]
  ret void
}

// memset-align-raised: wrong
define void @f(ptr %p) {
  call void @llvm.memset.p0.i64(ptr [[|align 4]] %p, i8 1, i64 4, i1 false)
  ret void
}

// memset-annotated: proved
define void @f(ptr %p) {
  call void @llvm.memset.p0.i64(ptr [[|noundef nonnull align 1 dereferenceable(16)]] %p, i8 1, i64 16, i1 false)
  ret void
}

// memmove-as-memcpy: wrong
define void @f(ptr %p, ptr %q) {
  call void @llvm.[[memmove|memcpy]].p0.p0.i64(ptr %p, ptr %q, i64 8, i1 false)
  ret void
}

// memcpy-of-memset: proved
define void @f(ptr %p) {
  [[%a = alloca [16 x i8]
  call void @llvm.memset.p0.i64(ptr %a, i8 0, i64 16, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %a, i64 16, i1 false)|call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 16, i1 false)]]
  ret void
}

// memset-shortened: wrong
define void @f(ptr %p, i64 %n) {
  [[call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 %n, i1 false)|]]
  store i8 1, ptr %p
  ret void
}

// memset-null-pointer: no finding
define ptr @f(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 8, i1 false)
  %r = load ptr, ptr %p
  ret ptr [[%r|null]]
}

// assume-nonnull: proved
define i1 @f(ptr %p) {
  call void @llvm.assume(i1 true) ["nonnull"(ptr %p)]
  %r = icmp eq ptr %p, null
  ret i1 [[%r|false]]
}

// assume-align: no finding
define i8 @f(ptr %p) {
  call void @llvm.assume(i1 true) ["align"(ptr %p, i64 8)]
  %r = load i8, ptr %p, align [[1|8]]
  ret i8 %r
}

// licm-load: wrong
define void @f(ptr %p, ptr %q) {
e:
  [[|%v = load i8, ptr %p]]
  br label %l
l:
  %i = phi i8 [0, %e], [%j, %l]
  [[%v = load i8, ptr %p|]]
  %w = add i8 %v, 1
  store i8 %w, ptr %q
  %j = add i8 %i, 1
  %c = icmp ult i8 %j, 3
  br i1 %c, label %l, label %o
o:
  ret void
}

// addrspace: no finding
define i8 @f(ptr addrspace(1) %p) {
  store i8 1, ptr addrspace(1) %p
  %r = load i8, ptr addrspace(1) %p
  ret i8 [[%r|1]]
}

// unordered: no finding
define i8 @f(ptr %p) {
  store atomic i8 1, ptr %p unordered, align 1
  [[%r = load atomic i8, ptr %p unordered, align 1|]]
  ret i8 [[%r|1]]
}

// lifetime-disjoint-addresses: no proof
define i1 @f() {
  %a = alloca i8
  %b = alloca i8
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  %r = icmp eq ptr %a, %b
  ret i1 [[false|%r]]
}

// unreachable-as-store: proved
define void @f() {
  [[store i8 0, ptr null|store i1 true, ptr poison]]
  ret void
}

// null-cmp-of-inttoptr: proved
define i1 @f(i64 %x) {
  [[%p = inttoptr i64 %x to ptr
  %r = icmp eq ptr %p, null|%r = icmp eq i64 %x, 0]]
  ret i1 %r
}

// weak-constant: no proof
@t = weak constant i32 1
define i32 @f() {
  %r = load i32, ptr @t
  ret i32 [[%r|1]]
}

// constant-struct-misread: wrong
@t = constant {i8, i32} {i8 1, i32 2}
define i8 @f() {
  %r = load i8, ptr @t
  ret i8 [[%r|2]]
}

// constant-struct-changed: wrong
@t = constant {i8, i32} {i8 [[1|3]], i32 2}
define i8 @f() {
  %r = load i8, ptr @t
  ret i8 %r
}

// one-past-the-end: no proof
@a = global i8 0
@b = global i8 0
define i1 @f() {
  %r = icmp eq ptr getelementptr (i8, ptr @a, i64 1), @b
  ret i1 [[false|%r]]
}

// empty-globals: no proof
@a = global [0 x i8] zeroinitializer
@b = global [0 x i8] zeroinitializer
define i1 @f() {
  %r = icmp eq ptr @a, @b
  ret i1 [[false|%r]]
}

// unnamed-globals: no proof
@a = unnamed_addr constant i8 0
@b = constant i8 0
define i1 @f() {
  %r = icmp eq ptr @a, @b
  ret i1 [[false|%r]]
}

// assume-dereferenceable: proved
define void @f(ptr %p) {
  call void @llvm.assume(i1 true) ["dereferenceable"(ptr %p, i64 1)]
  [[|%v = load i8, ptr %p]]
  ret void
}

// memset-of-undef-as-splat: proved
define <2 x i8> @f(i8 %x) {
  [[%a = alloca <2 x i8>
  call void @llvm.memset.p0.i64(ptr %a, i8 %x, i64 2, i1 false)
  %r = load <2 x i8>, ptr %a|%v = insertelement <2 x i8> poison, i8 %x, i64 0
  %r = shufflevector <2 x i8> %v, <2 x i8> poison, <2 x i32> zeroinitializer]]
  ret <2 x i8> %r
}

// gather-of-undef-as-splat: proved
define <2 x i8> @f(i8 %x) {
  [[%a = alloca i8
  store i8 %x, ptr %a
  %p = getelementptr i8, ptr %a, <2 x i64> zeroinitializer
  %r = call <2 x i8> @llvm.masked.gather.v2i8.v2p0(<2 x ptr> align 1 %p, <2 x i1> splat (i1 true), <2 x i8> poison)|%v = insertelement <2 x i8> poison, i8 %x, i64 0
  %r = shufflevector <2 x i8> %v, <2 x i8> poison, <2 x i32> zeroinitializer]]
  ret <2 x i8> %r
}

// expandload-overaligned: wrong
define <2 x i8> @f(ptr %p) {
  %r = call <2 x i8> @llvm.masked.expandload.v2i8(ptr [[|align 2]] %p, <2 x i1> splat (i1 true), <2 x i8> poison)
  ret <2 x i8> %r
}

// nosync-added-over-an-atomic: no proof
define void @f(ptr %p) [[|nosync]] {
  %r = atomicrmw add ptr %p, i8 1 seq_cst
  ret void
}

// volatile-reordered: no proof
define void @f(ptr %p, ptr %q) {
  store volatile i8 1, ptr [[%p|%q]]
  store volatile i8 1, ptr [[%q|%p]]
  ret void
}

// volatile-dropped-flag: wrong
define void @f(ptr %p) {
  store [[volatile|]] i8 1, ptr %p
  ret void
}

// volatile-alignment-raised: no finding
define void @f(ptr align 4 %p) {
  store volatile i8 1, ptr %p, align [[1|4]]
  ret void
}

// memcpy-kept: proved
define i8 @f(ptr %p, ptr %q, i64 %n, i8 %x) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 %n, i1 false)
  %r = add i8 %x, 0
  ret i8 [[%r|%x]]
}

// memcpy-kept-fixed: proved
define i8 @f(ptr %p, ptr %q, i8 %x) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 32, i1 false)
  %r = add i8 %x, 0
  ret i8 [[%r|%x]]
}

// loaded-pointer-followed: proved
define i8 @f(ptr %p) {
  %q = load ptr, ptr %p
  %v = load i8, ptr %q
  %r = add i8 %v, 0
  ret i8 [[%r|%v]]
}

// loaded-pointers-merged: proved
define i8 @f(ptr %p) {
  %q = load ptr, ptr %p
  %v = load i8, ptr %q
  [[%s = load ptr, ptr %p
  %w = load i8, ptr %s|]]
  %r = add i8 %v, [[%w|%v]]
  ret i8 %r
}

// indexed-loads-merged: proved
define i32 @f(ptr %p, i64 %i) {
  %q = getelementptr inbounds i32, ptr %p, i64 %i
  %v = load i32, ptr %q
  [[%s = getelementptr inbounds i32, ptr %p, i64 %i
  %w = load i32, ptr %s|]]
  %r = add i32 %v, [[%w|%v]]
  ret i32 %r
}

// padding-is-undef-and-no-poison: no proof
define i8 @f({i8, i32} noundef %s) { %p = alloca {i8, i32}
  store {i8, i32} %s, ptr %p
  %q = getelementptr i8, ptr %p, i64 1
  %b = load i8, ptr %q
  %r = and i8 %b, 0
  ret i8 [[%r|7]] }

// padding-becomes-poison: no proof
define void @f(ptr %p) { store {i8, i16} {i8 1, i16 2}, ptr %p
  [[|%q = getelementptr i8, ptr %p, i64 1
  store i8 poison, ptr %q]]
  ret void }

// padding-was-undef: proved
define void @f(ptr %p) { [[store i32 undef, ptr %p, align 4|store {i8, i16} {i8 1, i16 2}, ptr %p, align 4]]
  ret void }

// stray-pointer-of-an-alloca-may-be-null: no proof
declare void @g(ptr)
define void @f(i64 noundef %n) { %p = alloca i32
  %q = getelementptr i8, ptr %p, i64 %n
  call void @g(ptr [[|nonnull]] %q)
  ret void }

// stray-pointer-of-a-constant-may-be-null: no proof
@c = constant i32 1
define [[|nonnull]] ptr @f(i64 noundef %n) { %q = getelementptr i8, ptr @c, i64 %n
  ret ptr %q }

// inbounds-pointer-of-a-constant-is-not-null: proved
@c = constant i32 1
define [[|nonnull]] ptr @f(i64 noundef %n) { %q = getelementptr inbounds i8, ptr @c, i64 %n
  ret ptr %q }

// callee-gets-a-dead-alloca: no proof
declare void @g(ptr)
define void @f() { %p = alloca i32
  call void @llvm.lifetime.start.p0(ptr %p)
  store i32 poison, ptr %p
  [[|call void @llvm.lifetime.end.p0(ptr %p)]]
  call void @g(ptr %p)
  ret void }

// nuw-offset-does-not-go-down: no finding
define i1 @f(ptr noundef %p, i64 noundef %a) { %q = getelementptr nuw i8, ptr %p, i64 %a
  %c = icmp uge ptr %q, %p
  ret i1 [[%c|true]] }
