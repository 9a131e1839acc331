// Every way that an assembly has of getting its code started without a call. Each hook appends its
// name to a file. `Uses` gives RyuJIT reason to start each, and a real run does start each.
//
// The test fills in the words that begin with a dollar, and assembles this twice: as a library, and
// as an input that uses the library too.

.assembly extern System.Runtime {}
.assembly extern System.Runtime.InteropServices {}
#ifdef USES_LIBRARY
.assembly extern Library {}
#endif
.assembly $NAME { .custom instance void MarkAttribute::.ctor() = (01 00 00 00) }

#define Object "[System.Runtime]System.Object"
#define Type "[System.Runtime]System.Type"
#define Handle "[System.Runtime]System.RuntimeTypeHandle"
#define Initializer ".method static specialname rtspecialname void .cctor()"
#define Constructor ".method public specialname rtspecialname instance void .ctor()"
#define Ran "call void Hook::Record(string)"
#define Suppress ".custom instance void [System.Runtime]System.Runtime.InteropServices.SuppressGCTransitionAttribute::.ctor() = (01 00 00 00)"

.class public Hook
{
  .method public static void Record(string name) noinlining
  {
    ldstr "$RAN"  ldarg name  ldstr "\n"
    call string [System.Runtime]System.String::Concat(string, string)
    call void [System.Runtime]System.IO.File::AppendAllText(string, string)
    ret
  }
}

Initializer { ldstr "$NAME module"  Ran  ret }

// Static constructors of every sort of type.

.class public Precise
{
  .field public static initonly int32 value
  Initializer { ldstr "$NAME precise"  Ran  ldc.i4.1  stsfld int32 Precise::value  ret }
}

.class public beforefieldinit Relaxed
{
  .field public static initonly object value
  Initializer { ldstr "$NAME beforefieldinit"  Ran  ret }
}

.class public PerThread
{
  .field public static int32 value
  .custom instance void [System.Runtime]System.ThreadStaticAttribute::.ctor() = (01 00 00 00)
  Initializer { ldstr "$NAME thread static"  Ran  ret }
}

.class public sealed sequential Struct extends [System.Runtime]System.ValueType
{
  .field public int32 inside
  .field public static valuetype Struct boxed
  Initializer { ldstr "$NAME struct"  Ran  ret }
  Constructor { ldstr "$NAME struct's default constructor"  Ran  ret }
}

.class public Generic`1<T>
{
  .field public static initonly !T value
  Initializer { ldstr "$NAME generic"  Ran  ret }
}

.class public interface abstract Interface
{
  .field public static initonly int32 value
  Initializer { ldstr "$NAME interface"  Ran  ret }
}

.class public Outer
{
  .class nested public Nested
  {
    .field public static int32 value
    Initializer { ldstr "$NAME nested"  Ran  ret }
  }
}

.class public Fault extends [System.Runtime]System.Exception
{
  Initializer { ldstr "$NAME exception"  Ran  ret }
  Constructor { ldarg.0  call instance void [System.Runtime]System.Exception::.ctor()  ret }
}

// Native imports. RyuJIT binds those that suppress the GC transition while it compiles their callers.

.class public Suppressed
{
  .field public static initonly int32 value
  Initializer
  {
    ldstr "$NAME class of a suppressed import"  Ran
    call int32 Suppressed::getpid()  stsfld int32 Suppressed::value
    ret
  }
  .method public static pinvokeimpl("$NATIVE") int32 getpid() preservesig { Suppress }
}

.class public beforefieldinit RelaxedSuppressed
{
  .field public static int32 value
  Initializer { ldstr "$NAME beforefieldinit class of a suppressed import"  Ran  ret }
  .method public static pinvokeimpl("libc") int32 getpid() preservesig { Suppress }
}

.class public ByConvention
{
  Initializer { ldstr "$NAME class of an import suppressed by its convention"  Ran  ret }
  .method public static pinvokeimpl("libc") int32 getpid() preservesig
  {
    .custom instance void [System.Runtime.InteropServices]System.Runtime.InteropServices.UnmanagedCallConvAttribute::.ctor()
      = { field type[] CallConvs = type[1](class 'System.Runtime.CompilerServices.CallConvSuppressGCTransition') }
  }
}

.class public Imports
{
  Initializer { ldstr "$NAME class of a plain import"  Ran  ret }
  .method public static pinvokeimpl("$NATIVE") int32 take(native int) preservesig {}
  .method public static pinvokeimpl("$NATIVE" as "take") int32 Marshalled(object marshal(custom("MarshalerOf$NAME", ""))) preservesig {}
  .method public static pinvokeimpl("$NATIVE" as "take") int32 Safely(class SafeOne) preservesig {}
}

.class public Callback
{
  Initializer { ldstr "$NAME class of a callback"  Ran  ret }
  .method public static void FromNative()
  {
    .custom instance void [System.Runtime.InteropServices]System.Runtime.InteropServices.UnmanagedCallersOnlyAttribute::.ctor() = (01 00 00 00)
    ret
  }
}

// What the runtime makes or calls for itself.

.class public MarshalerOf$NAME implements [System.Runtime.InteropServices]System.Runtime.InteropServices.ICustomMarshaler
{
  Initializer { ldstr "$NAME marshaler's class"  Ran  ret }
  Constructor { ldarg.0  call instance void Object::.ctor()  ret }
  .method public static class [System.Runtime.InteropServices]System.Runtime.InteropServices.ICustomMarshaler GetInstance(string)
  {
    ldstr "$NAME marshaler"  Ran  newobj instance void MarshalerOf$NAME::.ctor()  ret
  }
  .method public virtual instance object MarshalNativeToManaged(native int) { ldnull  ret }
  .method public virtual instance native int MarshalManagedToNative(object) { ldc.i4.0  conv.i  ret }
  .method public virtual instance void CleanUpNativeData(native int) { ret }
  .method public virtual instance void CleanUpManagedData(object) { ret }
  .method public virtual instance int32 GetNativeDataSize() { ldc.i4.m1  ret }
}

.class public SafeOne extends [System.Runtime]System.Runtime.InteropServices.SafeHandle
{
  Initializer { ldstr "$NAME safe handle"  Ran  ret }
  Constructor
  {
    ldarg.0  ldc.i4.0  conv.i  ldc.i4.0
    call instance void [System.Runtime]System.Runtime.InteropServices.SafeHandle::.ctor(native int, bool)
    ret
  }
  .method public virtual instance bool get_IsInvalid() { ldc.i4.0  ret }
  .method family virtual instance bool ReleaseHandle() { ldc.i4.1  ret }
}

.class public MarkAttribute extends [System.Runtime]System.Attribute
{
  Initializer { ldstr "$NAME attribute's class"  Ran  ret }
  Constructor { ldarg.0  call instance void [System.Runtime]System.Attribute::.ctor()  ldstr "$NAME attribute"  Ran  ret }
}

.class public Castable implements [System.Runtime.InteropServices]System.Runtime.InteropServices.IDynamicInterfaceCastable
{
  Constructor { ldarg.0  call instance void Object::.ctor()  ret }
  .method public virtual instance bool IsInterfaceImplemented(valuetype Handle, bool)
  {
    ldstr "$NAME dynamic cast"  Ran  ldc.i4.0  ret
  }
  .method public virtual instance valuetype Handle GetInterfaceImplementation(valuetype Handle) { ldarg.1  ret }
}

.class public Uses
{
  .custom instance void MarkAttribute::.ctor() = (01 00 00 00)

  .method public static int32 ReadsPrecise() { ldsfld int32 Precise::value  ret }

  .method public static void Binds() aggressiveinlining
  {
    .custom instance void MarkAttribute::.ctor() = (01 00 00 00)
    call int32 Suppressed::getpid()  pop
    call int32 RelaxedSuppressed::getpid()  pop
    call int32 ByConvention::getpid()  pop
    ret
  }

  .method public static int32 ReadsAfterBinding() { ldsfld int32 Suppressed::value  ret }

  .method public static void Everything() aggressiveinlining
  {
    call int32 Uses::ReadsPrecise()  pop
    call void Uses::Binds()
    ldsfld object Relaxed::value  call void [System.Runtime]System.GC::KeepAlive(object)
    ldc.i4.1  stsfld int32 RelaxedSuppressed::value
    ldc.i4.1  stsfld int32 PerThread::value
    ldsflda valuetype Struct Struct::boxed  ldfld int32 Struct::inside  pop
    call !!0 [System.Runtime]System.Activator::CreateInstance<valuetype Struct>()  pop
    ldsfld !0 class Generic`1<int32>::value  pop
    ldsfld !0 class Generic`1<string>::value  pop
    ldsfld int32 Interface::value  pop
    ldsfld int32 Outer/Nested::value  pop
    newobj instance void Fault::.ctor()  pop
    ldc.i4.0  conv.i  call int32 Imports::take(native int)  pop
    ldstr ""  call int32 Imports::Marshalled(object)  pop
    newobj instance void SafeOne::.ctor()  call int32 Imports::Safely(class SafeOne)  pop
    ldftn void Callback::FromNative()  calli unmanaged cdecl void()
    ldtoken Uses  call class Type Type::GetTypeFromHandle(valuetype Handle)
    ldc.i4.0  callvirt instance object[] [System.Runtime]System.Reflection.MemberInfo::GetCustomAttributes(bool)  pop
    newobj instance void Castable::.ctor()  isinst Interface  call void [System.Runtime]System.GC::KeepAlive(object)
    ret
  }

#ifdef USES_LIBRARY
  .method static void BindsLibrary() { call int32 [Library]Suppressed::getpid()  pop  ret }

  .method static void Main()
  {
    .entrypoint
    call void Uses::Everything()
    call void [Library]Uses::Everything()
    ret
  }
#endif
}
