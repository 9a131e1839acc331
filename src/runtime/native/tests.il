// The methods that tests.rs runs.
.assembly extern mscorlib {}
.assembly extern Missing {}
.assembly tests {}

.method static int32 Divide(int32 a, int32 b) { ldarg a ldarg b div ret }
.method static int64 Remainder(int64[] pair) {
    ldarg pair ldc.i4.0 ldelem.i8 ldarg pair ldc.i4.1 ldelem.i8 rem ret
}
.method static int32 Wrap(float64 a, float64 b) { ldarg a ldarg b rem conv.ovf.i4 ret }

.method static int32 Collatz(int64 n) {
    .locals init (int32 steps)
  next:
    ldarg n ldc.i8 1 beq done
    ldloc steps ldc.i4.1 add stloc steps
    ldarg n conv.i4 ldc.i4.1 and switch (even, odd)
  odd:
    ldarg n ldc.i8 3 mul ldc.i8 1 add starg n br next
  even:
    ldarg n ldc.i4.1 shr starg n br next
  done:
    ldloc steps ret
}

.method static int64 Crowded(int64 x) {
    .locals (int64 a1, int64 a2, int64 a3, int64 a4, int64 a5, int64 a6, int64 a7, int64 a8)
    .locals (int64 a9, int64 a10, int64 a11, int64 a12)
    .locals (float64 f1, float64 f2, float64 f3, float64 f4, float64 f5, float64 f6)
    ldarg.0 ldc.i8 1 add stloc a1
    ldarg.0 ldc.i8 2 add stloc a2
    ldarg.0 ldc.i8 3 add stloc a3
    ldarg.0 ldc.i8 4 add stloc a4
    ldarg.0 ldc.i8 5 add stloc a5
    ldarg.0 ldc.i8 6 add stloc a6
    ldarg.0 ldc.i8 7 add stloc a7
    ldarg.0 ldc.i8 8 add stloc a8
    ldarg.0 ldc.i8 9 add stloc a9
    ldarg.0 ldc.i8 10 add stloc a10
    ldarg.0 ldc.i8 11 add stloc a11
    ldarg.0 ldc.i8 12 add stloc a12
    ldarg.0 conv.r8 ldc.r8 0.5 mul stloc f1
    ldarg.0 conv.r8 ldc.r8 1.0 mul stloc f2
    ldarg.0 conv.r8 ldc.r8 1.5 mul stloc f3
    ldarg.0 conv.r8 ldc.r8 2.0 mul stloc f4
    ldarg.0 conv.r8 ldc.r8 2.5 mul stloc f5
    ldarg.0 conv.r8 ldc.r8 3.0 mul stloc f6
    call void [mscorlib]System.GC::Collect()
    ldloc a1 ldloc a2 add ldloc a3 add ldloc a4 add ldloc a5 add ldloc a6 add
    ldloc a7 add ldloc a8 add ldloc a9 add ldloc a10 add ldloc a11 add ldloc a12 add
    ldloc f1 ldloc f2 add ldloc f3 add ldloc f4 add ldloc f5 add ldloc f6 add
    conv.i8 add ret
}

.class sealed Mixed extends [mscorlib]System.ValueType { .field public int32 I .field public float64 F }
.class sealed Large extends [mscorlib]System.ValueType {
    .field public int64 A .field public int64 B .field public int64 C
}
.method static valuetype Large Combine(valuetype Mixed mixed, valuetype Large large) noinlining {
    ldarga large
    ldarg mixed ldfld int32 Mixed::I conv.r8 ldarg mixed ldfld float64 Mixed::F mul conv.i8
    ldarg large ldfld int64 Large::C add
    stfld int64 Large::C
    ldarg large ret
}
// The callee changes only its copy: x * 9 + x, and x again.
.method static int64 Structs(int32 x) {
    .locals init (valuetype Mixed mixed, valuetype Large large)
    ldloca mixed ldarg x stfld int32 Mixed::I
    ldloca mixed ldc.r8 9 stfld float64 Mixed::F
    ldloca large ldarg x conv.i8 stfld int64 Large::C
    ldloc mixed ldloc large call valuetype Large Combine(valuetype Mixed, valuetype Large)
    ldfld int64 Large::C ldloc large ldfld int64 Large::C add ret
}
.method static int32 Many(int32, int32, int32, int32, int32, int32, int32, int32, int32 i, int32 j) {
    ldarg i ldarg j sub ret
}

.method static int64 Narrow(int64 n) {
    .maxstack 12
    ldarg n ldc.i8 0 dup dup dup dup dup dup dup dup dup ldc.i8 7
    tail. call int64 Wide(int64, int64, int64, int64, int64, int64, int64, int64, int64, int64, int64, int64)
    ret
}
.method static int64 Wide(int64 n, int64, int64, int64, int64, int64, int64, int64, int64, int64, int64, int64 last) {
    ldarg n ldc.i8 0 ble done
    ldarg n ldc.i8 1 sub tail. call int64 Narrow(int64) ret
  done:
    ldarg last ldarg n ldc.i8 1 add div ret
}

.class interface abstract IShape { .method public abstract virtual instance int32 Count() {} }
.class Triangle implements IShape {
    .method public specialname rtspecialname instance void .ctor() { ret }
    .method public virtual instance int32 Count() { ldc.i4.3 ret }
    .method public instance valuetype Large Describe() {
        .locals init (valuetype Large large)
        ldloca large ldarg.0 callvirt instance int32 IShape::Count() conv.i8 stfld int64 Large::C
        ldloc large ret
    }
}
.class sealed Square extends [mscorlib]System.ValueType implements IShape {
    .field public int32 N
    .method public virtual instance int32 Count() { ldarg.0 ldfld int32 Square::N ret }
}
// A class, a boxed struct, null, or no shape.
.method static object Make(int32 kind) noinlining {
    .locals init (valuetype Square square)
    ldarg kind switch (class_, box_, null_)
    ldstr "no shape" ret
  class_: newobj instance void Triangle::.ctor() ret
  box_: ldloca square ldc.i4.4 stfld int32 Square::N ldloc square box Square ret
  null_: ldnull ret
}
// One call site gives each digit.
.method static int32 Sides(int32[] kinds) {
    .locals init (int32 digits, int32 i)
  next:
    ldloc digits ldc.i4 10 mul
    ldarg kinds ldloc i ldelem.i4 call object Make(int32) castclass IShape
    callvirt instance int32 IShape::Count() add stloc digits
    ldloc i ldc.i4.1 add dup stloc i ldarg kinds ldlen conv.i4 blt next
    ldloc digits ret
}
.method static int32 Cast(int32 kind) {
    ldarg kind call object Make(int32) castclass IShape callvirt instance int32 IShape::Count() ret
}
.method static int32 Store(int32 kind) {
    .locals (object[] shapes)
    ldc.i4.1 newarr IShape stloc shapes
    ldloc shapes ldc.i4.0 ldarg kind call object Make(int32) stelem.ref
    ldloc shapes ldc.i4.0 ldelem.ref castclass Triangle callvirt instance int32 Triangle::Count() ret
}

.method static valuetype Large Measure(string text) {
    .locals init (valuetype Large large)
    ldloca large ldarg text callvirt instance int32 [mscorlib]System.String::get_Length() conv.i8
    stfld int64 Large::C ldloc large ret
}
.method static int64 ClosedStatic() {
    ldstr "four" ldftn valuetype Large Measure(string)
    newobj instance void class [mscorlib]System.Func`1<valuetype Large>::.ctor(object, native int)
    callvirt instance !0 class [mscorlib]System.Func`1<valuetype Large>::Invoke()
    ldfld int64 Large::C ret
}
.method static int64 OpenInstance() {
    ldnull ldftn instance valuetype Large Triangle::Describe()
    newobj instance void class [mscorlib]System.Func`2<class Triangle, valuetype Large>::.ctor(object, native int)
    newobj instance void Triangle::.ctor()
    callvirt instance !1 class [mscorlib]System.Func`2<class Triangle, valuetype Large>::Invoke(!0)
    ldfld int64 Large::C ret
}

.method static void Log(int32& log, int32 digit) noinlining {
    ldarg log dup ldind.i4 ldc.i4 10 mul ldarg digit add stind.i4 ret
}
.method static void Fails(int32& log) noinlining {
    .try { ldnull ldlen pop leave done } finally { ldarg log ldc.i4.2 call void Log(int32&, int32) endfinally }
  done: ret
}
.method static int32 TwoPasses() {
    .locals init (int32 log)
    .try {
        .try {
            .try { ldloca log call void Fails(int32&) leave done }
            filter { pop ldloca log ldc.i4.1 call void Log(int32&, int32) ldc.i4.1 endfilter }
            { pop ldloca log ldc.i4.3 call void Log(int32&, int32) rethrow }
            catch [mscorlib]System.Object { pop ldloca log ldc.i4 9 call void Log(int32&, int32) leave done }
        } fault { ldloca log ldc.i4.4 call void Log(int32&, int32) endfinally }
    } catch [mscorlib]System.NullReferenceException {
        pop ldloca log ldc.i4.5 call void Log(int32&, int32) leave done
    }
  done: ldloc log ret
}

.method static void Assign(object& slot) noinlining { ldarg slot ldstr "" stind.ref ret }
.method static void Fill(native int at, int32 size) noinlining { ldarg at ldc.i4.1 ldarg size initblk ret }
.method static int32 NullHelpers() {
    .locals init (int32 caught, object& slot)
    .try { ldloc slot call void Assign(object&) leave second }
    catch [mscorlib]System.NullReferenceException { pop ldc.i4.1 stloc caught leave second }
  second:
    .try { ldc.i4.0 conv.i ldc.i4 500 call void Fill(native int, int32) leave done }
    catch [mscorlib]System.NullReferenceException { pop ldloc caught ldc.i4.1 add stloc caught leave done }
  done: ldloc caught ret
}

.method static int32 Underflows() { add ret }
.method static pinvokeimpl("no-such-library" cdecl) int32 Absent() preservesig {}
.method static int32 CallsInvalid(int32 which) {
    ldarg which switch (none, invalid, unresolved)
    call int32 Absent() ret
  none: ldc.i4.0 ret
  invalid: call int32 Underflows() ret
  unresolved: call int32 [Missing]Nowhere::Nothing() ret
}

// Each level keeps a box while the levels below it make garbage.
.method static int32 Churn(int32 depth) {
    .locals (object kept, int32 left)
    ldarg depth brtrue more
    ldc.i4.0 ret
  more:
    ldarg depth box int32 stloc kept
    ldc.i4 60000 stloc left
  again:
    ldc.i4.m1 box int32 call void [mscorlib]System.GC::KeepAlive(object)
    ldloc left ldc.i4.1 sub dup stloc left brtrue again
    ldarg depth ldc.i4.1 sub call int32 Churn(int32) ldloc kept unbox.any int32 add ret
}

// Each array takes most of the heap. The first is left where the second method's numbers will be.
.method static void LeaveArray() noinlining {
    .locals (object a, object b, object c)
    ldc.i4 10000000 newarr uint8 dup stloc a dup stloc b stloc c ret
}

.method static int32 TakeArray() noinlining {
    .locals (int64 a, int32 b, bool c, int64 d)
    ldc.i4 10000000 newarr uint8 ldlen dup stloc a dup stloc b dup stloc c dup stloc d conv.i4 ret
}

.method static int32 TwoArrays() { call void LeaveArray() call int32 TakeArray() ret }

.method static int64 CallNative(int64 argument, int64 function) {
    ldarg argument ldarg function conv.i calli unmanaged cdecl int64(int64) ret
}
