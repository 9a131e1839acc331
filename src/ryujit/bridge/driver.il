// Has the installed JIT compile methods without running them. jitview assembles this itself.
//
// It reads commands from standard input, each a byte and its operands, and answers each with a
// 64-bit value and a message, which is empty if all went well. `protocol.rs` is the other side.

.assembly extern System.Runtime {}
.assembly extern System.Runtime.Loader {}
.assembly extern System.Runtime.InteropServices {}
.assembly extern System.Console {}
.assembly jitview.driver {}

#define Type "[System.Runtime]System.Type"
#define Reader "[System.Runtime]System.IO.BinaryReader"
#define Writer "[System.Runtime]System.IO.BinaryWriter"
#define Stream "[System.Runtime]System.IO.Stream"
#define Assembly "[System.Runtime]System.Reflection.Assembly"
#define Module "[System.Runtime]System.Reflection.Module"
#define MethodBase "[System.Runtime]System.Reflection.MethodBase"
#define MethodInfo "[System.Runtime]System.Reflection.MethodInfo"
#define MethodHandle "[System.Runtime]System.RuntimeMethodHandle"
#define TypeHandle "[System.Runtime]System.RuntimeTypeHandle"
#define List "[System.Runtime]System.Collections.ArrayList"
#define Context "[System.Runtime.Loader]System.Runtime.Loader.AssemblyLoadContext"

.class Driver extends Context
{
  .field static class Reader input
  .field static class List images
  .field static class Module subject

  // What a waiting driver compiles, to warm up. It must be the first method.
  .method static int32 Practice(int32[] values)
  {
    ldarg.0  ldc.i4.0  ldelem.i4  ret
  }

  // Not collectible: that would change the code.
  .method specialname rtspecialname instance void .ctor()
  {
    ldarg.0  ldc.i4.0  call instance void Context::.ctor(bool)
    ret
  }

  // The JIT binds some P/Invokes early, and loading their library would run its initialisers.
  .method family hidebysig virtual instance native int LoadUnmanagedDll(string name)
  {
    call native int [System.Runtime.InteropServices]System.Runtime.InteropServices.NativeLibrary::GetMainProgramHandle()
    ret
  }

  .method static int32 Main()
  {
    .entrypoint
    .locals init (class Writer output, int32 command, int64 answer, string fault)
    call class Stream [System.Console]System.Console::OpenStandardInput()
    newobj instance void Reader::.ctor(class Stream)
    stsfld class Reader Driver::input
    call class Stream [System.Console]System.Console::OpenStandardOutput()
    newobj instance void Writer::.ctor(class Stream)
    stloc output
  next:
    ldsfld class Reader Driver::input
    callvirt instance class Stream Reader::get_BaseStream()
    callvirt instance int32 Stream::ReadByte()
    stloc command
    ldloc command  brfalse finish
    ldloc command  ldc.i4.m1  beq abandoned
    ldstr ""  stloc fault
    .try
    {
      ldloc command  call native int Driver::Obey(int32)
      conv.u8  stloc answer
      leave reply
    }
    catch [System.Runtime]System.Exception
    {
      dup
      callvirt instance class Type [System.Runtime]System.Object::GetType()
      callvirt instance string [System.Runtime]System.Reflection.MemberInfo::get_Name()
      stloc fault
      callvirt instance string [System.Runtime]System.Exception::get_Message()
      ldstr " ("  ldloc fault  ldstr ")"
      call string [System.Runtime]System.String::Concat(string, string, string, string)
      stloc fault
      leave reply
    }
  reply:
    ldloc output  ldloc answer  callvirt instance void Writer::Write(int64)
    ldloc output  ldloc fault  callvirt instance void Writer::Write(string)
    br next
  abandoned:
    // jitview was killed, so nobody else will remove the folder that it made for this process.
    call string [System.Runtime]System.AppContext::get_BaseDirectory()
    ldc.i4.1
    call void [System.Runtime]System.IO.Directory::Delete(string, bool)
  finish:
    ldc.i4.0
    ret
  }

  .method static native int Obey(int32 command)
  {
    ldarg command  ldc.i4.1  sub
    switch (forget, image, load, core, compile, literal, table)
  forget:
    newobj instance void List::.ctor()
    stsfld class List Driver::images
    br done
  image:
    ldsfld class List Driver::images
    ldsfld class Reader Driver::input
    call int32 Driver::Number()
    callvirt instance uint8[] Reader::ReadBytes(int32)
    callvirt instance int32 List::Add(object)
    pop
    br done
  load:
    call void Driver::LoadAfresh()
    br done
  core:
    ldtoken [System.Runtime]System.Object
    call class Type Type::GetTypeFromHandle(valuetype TypeHandle)
    callvirt instance class Module Type::get_Module()
    stsfld class Module Driver::subject
  done:
    ldc.i4.0  conv.i  ret
  compile:
    call int32 Driver::Number()
    call string[] Driver::Names()
    call string[] Driver::Names()
    call native int Driver::Compile(int32, string[], string[])
    ret
  literal:
    call int32 Driver::Number()
    call native int Driver::AddressOfLiteral(int32)
    ret
  table:
    ldsfld class Reader Driver::input
    callvirt instance string Reader::ReadString()
    call native int Driver::AddressOfType(string)
    ret
  }

  // The last image is the subject. The context stays entered, so that types are looked up in it.
  .method static void LoadAfresh()
  {
    .locals init (class Driver context, int32 index)
    newobj instance void Driver::.ctor()
    dup  stloc context
    call instance valuetype Context/ContextualReflectionScope Context::EnterContextualReflection()
    pop
    ldnull  stsfld class Module Driver::subject
  next:
    ldloc context
    ldsfld class List Driver::images
    ldloc index
    callvirt instance object List::get_Item(int32)
    castclass uint8[]
    newobj instance void [System.Runtime]System.IO.MemoryStream::.ctor(uint8[])
    callvirt instance class Assembly Context::LoadFromStream(class Stream)
    callvirt instance class Module Assembly::get_ManifestModule()
    ldloc index  ldc.i4.1  add  dup  stloc index
    ldsfld class List Driver::images
    callvirt instance int32 List::get_Count()
    beq last
    pop
    br next
  last:
    stsfld class Module Driver::subject
    ret
  }

  .method static native int Compile(int32 token, string[] ofType, string[] ofMethod)
  {
    .locals init (class MethodBase target, valuetype MethodHandle handle, valuetype TypeHandle[] arguments)
    ldarg ofType  ldlen  ldarg ofMethod  ldlen  add
    newarr TypeHandle
    stloc arguments
    ldsfld class Module Driver::subject
    ldarg token
    callvirt instance class MethodBase Module::ResolveMethod(int32)
    stloc target
    ldarg ofType  ldlen  brfalse closed_type
    ldloc target  callvirt instance valuetype MethodHandle MethodBase::get_MethodHandle()
    ldloc target  callvirt instance class Type [System.Runtime]System.Reflection.MemberInfo::get_DeclaringType()
    ldarg ofType  ldloc arguments  ldc.i4.0
    call class Type[] Driver::Resolve(string[], valuetype TypeHandle[], int32)
    callvirt instance class Type Type::MakeGenericType(class Type[])
    callvirt instance valuetype TypeHandle Type::get_TypeHandle()
    call class MethodBase MethodBase::GetMethodFromHandle(valuetype MethodHandle, valuetype TypeHandle)
    stloc target
  closed_type:
    ldarg ofMethod  ldlen  brfalse closed
    ldloc target  castclass MethodInfo
    ldarg ofMethod  ldloc arguments  ldarg ofType  ldlen  conv.i4
    call class Type[] Driver::Resolve(string[], valuetype TypeHandle[], int32)
    callvirt instance class MethodInfo MethodInfo::MakeGenericMethod(class Type[])
    stloc target
  closed:
    ldloc target  callvirt instance valuetype MethodHandle MethodBase::get_MethodHandle()
    stloc handle
    // Without an entry point, a virtual method is passed over in silence.
    ldloca handle  call instance native int MethodHandle::GetFunctionPointer()
    pop
    ldloc handle  ldloc arguments
    call void [System.Runtime]System.Runtime.CompilerServices.RuntimeHelpers::PrepareMethod(valuetype MethodHandle, valuetype TypeHandle[])
    ldloca handle  call instance native int MethodHandle::get_Value()
    ret
  }

  // Also puts the types' handles in `handles`, from `start` on.
  .method static class Type[] Resolve(string[] names, valuetype TypeHandle[] handles, int32 start)
  {
    .locals init (class Type[] types, int32 index)
    ldarg names  ldlen  newarr Type  stloc types
  next:
    ldloc types  ldloc index
    ldarg names  ldloc index  ldelem.ref  ldc.i4.1
    call class Type Type::GetType(string, bool)
    stelem.ref
    ldarg handles  ldarg start  ldloc index  add
    ldloc types  ldloc index  ldelem.ref
    callvirt instance valuetype TypeHandle Type::get_TypeHandle()
    stelem TypeHandle
    ldloc index  ldc.i4.1  add  dup  stloc index
    ldarg names  ldlen  conv.i4  blt next
    ldloc types
    ret
  }

  // The JIT interned the literal where nothing moves, and put this address in the code.
  .method static native int AddressOfLiteral(int32 token)
  {
    .locals init (string text)
    ldsfld class Module Driver::subject
    ldarg token
    callvirt instance string Module::ResolveString(int32)
    call string [System.Runtime]System.String::IsInterned(string)
    stloc text
    ldloca text  conv.u  ldind.i
    ret
  }

  .method static native int AddressOfType(string name)
  {
    .locals init (valuetype TypeHandle handle)
    ldarg name  ldc.i4.1
    call class Type Type::GetType(string, bool)
    callvirt instance valuetype TypeHandle Type::get_TypeHandle()
    stloc handle
    ldloca handle  call instance native int TypeHandle::get_Value()
    ret
  }

  .method static int32 Number()
  {
    ldsfld class Reader Driver::input
    callvirt instance int32 Reader::ReadInt32()
    ret
  }

  .method static string[] Names()
  {
    .locals init (string[] names, int32 index)
    call int32 Driver::Number()
    newarr string  stloc names
    br test
  next:
    ldloc names  ldloc index
    ldsfld class Reader Driver::input
    callvirt instance string Reader::ReadString()
    stelem.ref
    ldloc index  ldc.i4.1  add  stloc index
  test:
    ldloc index  ldloc names  ldlen  conv.i4  blt next
    ldloc names
    ret
  }
}
