// What the random programs of one file share.
.assembly extern System.Runtime {}
.assembly extern System.Console {}
.assembly extern System.Collections {}
.assembly extern System.Threading {}
.assembly random {}

.class Sum extends [System.Runtime]System.Object {
  .field public static int64 value
  .method public static void Add(int64) noinlining {
    ldsfld int64 Sum::value ldc.i4.s 29 shr.un ldsfld int64 Sum::value ldarg.0 xor
    ldc.i8 0x5851F42D4C957F2D mul add ldc.i8 1 add stsfld int64 Sum::value ret
  }
  // NaNs differ between processors, so all count as one.
  .method public static void Add(float64) noinlining {
    ldarg.0 ldarg.0 beq.s number ldc.r8 0.25 starg.s 0
    number: ldarga.s 0 ldind.i8 call void Sum::Add(int64) ret
  }
  .method public static void Add(object) noinlining {
    ldarg.0 call int32 Sum::Kind(object) conv.i8 call void Sum::Add(int64) ret
  }
  // A number that depends on the object's type.
  .method public static int32 Kind(object) noinlining {
    ldarg.0 brtrue.s some ldc.i4.0 ret
    some: ldarg.0 callvirt instance class [System.Runtime]System.Type object::GetType()
    callvirt instance string object::ToString() callvirt instance int32 string::get_Length() ret
  }
  .method public static void Print(string) noinlining {
    ldarg.0 call void [System.Console]System.Console::Write(string)
    ldsfld int64 Sum::value call void [System.Console]System.Console::WriteLine(int64)
    ldc.i8 0 stsfld int64 Sum::value ret
  }
}

.class sealed Tiny extends [System.Runtime]System.Enum { .field public specialname rtspecialname uint8 value__ }
.class sealed Short extends [System.Runtime]System.Enum { .field public specialname rtspecialname int16 value__ }
.class sealed Usual extends [System.Runtime]System.Enum { .field public specialname rtspecialname int32 value__ }
.class sealed Wide extends [System.Runtime]System.Enum { .field public specialname rtspecialname int64 value__ }

// Every struct has it, and changes itself when it is called.
.class interface abstract IMix {
  .method public abstract virtual newslot instance int32 Mix(int32) {}
}

.class sealed sequential Pair`2<A, B> extends [System.Runtime]System.ValueType implements IMix {
  .field public !0 f0
  .field public !1 f1
  .method public specialname rtspecialname instance void .ctor(!0, !1) {
    ldarg.0 ldarg.1 stfld !0 valuetype Pair`2<!0, !1>::f0
    ldarg.0 ldarg.2 stfld !1 valuetype Pair`2<!0, !1>::f1 ret
  }
  .method public virtual final newslot instance int32 Mix(int32) {
    ldarg.0 ldflda !1 valuetype Pair`2<!0, !1>::f1 initobj !1 ldarg.1 not ret
  }
}

.class Cell`2<A, B> extends [System.Runtime]System.Object {
  .field public !0 f0
  .field public !1 f1
  .method public specialname rtspecialname instance void .ctor() {
    ldarg.0 call instance void object::.ctor() ret
  }
}

.class Generic extends [System.Runtime]System.Object {
  .method public static !!0 Same<T>(!!0) { ldarg.0 ret }
  .method public static !!0 Far<T>(!!0) noinlining { ldarg.0 ret }
  .method public static !!0 Reboxed<T>(!!0) { ldarg.0 box !!0 unbox.any !!0 ret }
  .method public static !!0 Zero<T>() { .locals init (!!0) ldloc.0 ret }
  .method public static void Swap<T>(!!0&, !!0&) {
    ldarg.0 ldarg.1 ldobj !!0 ldarg.1 ldarg.0 ldobj !!0 stobj !!0 stobj !!0 ret
  }
  .method public static int32 Is<T, U>(!!0) {
    ldarg.0 box !!0 isinst !!1 brtrue.s yes ldc.i4.0 ret yes: ldc.i4.1 ret
  }
  .method public static int32 AreOneType<T, U>() {
    ldtoken !!0 call class [System.Runtime]System.Type [System.Runtime]System.Type::GetTypeFromHandle(valuetype [System.Runtime]System.RuntimeTypeHandle)
    ldtoken !!1 call class [System.Runtime]System.Type [System.Runtime]System.Type::GetTypeFromHandle(valuetype [System.Runtime]System.RuntimeTypeHandle)
    call bool [System.Runtime]System.Type::op_Equality(class [System.Runtime]System.Type, class [System.Runtime]System.Type) ret
  }
  .method public static int32 AreEqual<T>(!!0&, object) {
    ldarg.0 ldarg.1 constrained. !!0 callvirt instance bool object::Equals(object)
    brfalse.s no ldc.i4.1 ret no: ldc.i4.0 ret
  }
  .method public static int32 Mix<(IMix) T>(!!0&, int32) {
    ldarg.0 ldarg.1 constrained. !!0 callvirt instance int32 IMix::Mix(int32) ret
  }
}
