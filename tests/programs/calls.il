// Tail calls, jmp, calli, dispatch on boxes, each kind of delegate, and native calls.
.assembly extern mscorlib {}
.assembly calls {}

.class interface abstract ISized {
    .method public abstract virtual newslot instance int32 Size() {}
}

.class public sequential sealed Pair extends [mscorlib]System.ValueType implements ISized {
    .field public int32 quotient
    .field public int32 remainder
    .method public virtual final newslot instance int32 Size() { ldarg.0  ldfld int32 Pair::remainder  ret }
}

.class sealed Step extends [mscorlib]System.MulticastDelegate {
    .method public specialname rtspecialname instance void .ctor(object, native int) runtime managed {}
    .method public virtual newslot instance int32 Invoke(int32) runtime managed {}
}

.method static pinvokeimpl("libc" as "div") valuetype Pair Divide(int32, int32) preservesig {}
.method static pinvokeimpl("libc" as "strlen" ansi) native int Length(string) preservesig {}
.method static pinvokeimpl("libc" as "ldexp") float64 Scale(float64, int32) preservesig {}

.method static void Print(int32 value) {
    jmp void [mscorlib]System.Console::WriteLine(int32)
}

// Far deeper than the stack, through methods with different frames.
.method static int32 Even(int32 n) {
    ldarg n  brtrue more
    ldc.i4.1  ret
more:
    ldarg n  ldc.i4.1  sub  ldc.i8 0  ldc.r8 0.5
    tail. call int32 Odd(int32, int64, float64)
    ret
}

.method static int32 Odd(int32 n, int64 unused, float64 too) {
    ldarg n  brtrue more
    ldc.i4.0  ret
more:
    ldarg n  ldc.i4.1  sub  ldftn int32 Even(int32)
    tail. calli int32(int32)
    ret
}

.method static int32 Twice(int32 n) { ldarg n  dup  call void Print(int32)  ldc.i4.2  mul  ret }

.method static int32 AddLength(string text, int32 n) {
    ldarg text  callvirt instance int32 [mscorlib]System.String::get_Length()  ldarg n  add  ret
}

.method static void Main(string[] words) {
    .entrypoint
    ldc.i4 1200001  call int32 Even(int32)  call void Print(int32)

    ldc.i4 47  ldc.i4 10  call valuetype Pair Divide(int32, int32)
    box Pair  callvirt instance int32 ISized::Size()  call void Print(int32)
    ldstr "né"  call native int Length(string)  conv.i4  call void Print(int32)
    ldc.r8 1.5  ldc.i4.3  call float64 Scale(float64, int32)  conv.i4  call void Print(int32)

    ldnull  ldftn int32 Twice(int32)  newobj instance void Step::.ctor(object, native int)
    ldstr "four"  ldftn int32 AddLength(string, int32)  newobj instance void Step::.ctor(object, native int)
    call class [mscorlib]System.Delegate [mscorlib]System.Delegate::Combine(class [mscorlib]System.Delegate, class [mscorlib]System.Delegate)
    castclass Step
    ldc.i4 20  callvirt instance int32 Step::Invoke(int32)  call void Print(int32)
    ret
}
