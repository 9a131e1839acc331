// Has the installed JIT compile methods without running them. jitview assembles this itself.
//
// It reads commands from standard input, each a byte and its operands. It answers each with whether
// it failed, a value, the time, and data, which for a failure is the message. `protocol.rs` is the
// other side.

.assembly extern System.Runtime {}
.assembly extern System.Runtime.Loader {}
.assembly extern System.Runtime.InteropServices {}
.assembly extern System.Console {}
.assembly extern System.Private.CoreLib {}
.assembly jitview.driver
{
  .custom instance void System.Runtime.CompilerServices.IgnoresAccessChecksToAttribute::.ctor(string)
    = { string('System.Private.CoreLib') }
}

#define Type "[System.Runtime]System.Type"
#define Reader "[System.Runtime]System.IO.BinaryReader"
#define Writer "[System.Runtime]System.IO.BinaryWriter"
#define Stream "[System.Runtime]System.IO.Stream"
#define Memory "[System.Runtime]System.IO.MemoryStream"
#define Assembly "[System.Runtime]System.Reflection.Assembly"
#define Module "[System.Runtime]System.Reflection.Module"
#define MethodBase "[System.Runtime]System.Reflection.MethodBase"
#define MethodInfo "[System.Runtime]System.Reflection.MethodInfo"
#define MethodHandle "[System.Runtime]System.RuntimeMethodHandle"
#define TypeHandle "[System.Runtime]System.RuntimeTypeHandle"
#define FieldInfo "[System.Runtime]System.Reflection.FieldInfo"
#define MethodTable "[System.Private.CoreLib]System.Runtime.CompilerServices.MethodTable"
#define Auxiliary "[System.Private.CoreLib]System.Runtime.CompilerServices.MethodTableAuxiliaryData"
#define List "[System.Runtime]System.Collections.ArrayList"
#define Context "[System.Runtime.Loader]System.Runtime.Loader.AssemblyLoadContext"
#define EventPipe "[System.Private.CoreLib]System.Diagnostics.Tracing.EventPipeInternal"
#define Provider "[System.Private.CoreLib]System.Diagnostics.Tracing.EventPipeProviderConfiguration"
#define Format "[System.Private.CoreLib]System.Diagnostics.Tracing.EventPipeSerializationFormat"
#define Event "[System.Private.CoreLib]System.Diagnostics.Tracing.EventPipeEventInstanceData"

.class Driver extends Context
{
  .field static class Reader input
  .field assembly static class Writer data
  .field static uint8[] image
  .field static class List references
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
    .locals init (class Writer output, class Memory data, int32 command, int64 answer, bool failed, string fault)
    call class Stream [System.Console]System.Console::OpenStandardInput()
    newobj instance void Reader::.ctor(class Stream)
    stsfld class Reader Driver::input
    call class Stream [System.Console]System.Console::OpenStandardOutput()
    newobj instance void [System.Runtime]System.IO.BufferedStream::.ctor(class Stream)
    newobj instance void Writer::.ctor(class Stream)
    stloc output
    newobj instance void Memory::.ctor()
    dup  stloc data
    newobj instance void Writer::.ctor(class Stream)
    stsfld class Writer Driver::data
    newobj instance void List::.ctor()
    stsfld class List Driver::references
  next:
    ldsfld class Reader Driver::input
    callvirt instance class Stream Reader::get_BaseStream()
    callvirt instance int32 Stream::ReadByte()
    stloc command
    ldloc command  brfalse finish
    ldloc command  ldc.i4.m1  beq abandoned
    ldc.i4.0  stloc failed
    ldloc data  ldc.i8 0  callvirt instance void Stream::SetLength(int64)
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
      call void Driver::Say(string)
      ldc.i4.1  stloc failed
      leave reply
    }
  reply:
    ldloc output  ldloc failed  callvirt instance void Writer::Write(bool)
    ldloc output  ldloc answer  callvirt instance void Writer::Write(int64)
    ldloc output  call int64 [System.Private.CoreLib]System.Diagnostics.Stopwatch::GetTimestamp()
    callvirt instance void Writer::Write(int64)
    ldloc output  ldloc data  callvirt instance int64 Stream::get_Length()  conv.i4
    callvirt instance void Writer::Write(int32)
    ldloc output  ldloc data  callvirt instance uint8[] Memory::ToArray()
    callvirt instance void Writer::Write(uint8[])
    ldloc output  callvirt instance void Writer::Flush()
    br next
  abandoned:
    // jitview was killed, so it will not remove the folder that it made for this process. Windows
    // keeps a running program's files, so there that is left to the next jitview.
    call bool [System.Runtime]System.OperatingSystem::IsWindows()
    brtrue finish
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
    switch (input, reference, load, core, compile, literal, table, describe, watch, debug_info,
            type_object, init_flag, static_field)
  input:
    call uint8[] Driver::Bytes()
    stsfld uint8[] Driver::image
    br done
  reference:
    ldsfld class List Driver::references
    call uint8[] Driver::Bytes()
    callvirt instance int32 List::Add(object)
    pop
    br done
  watch:
    call void Code::Watch()
    br done
  debug_info:
    call int32 Driver::Number()
    call void Code::WriteDebugInfo(int32)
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
    call string Driver::Text()
    call string[] Driver::Names()
    call string[] Driver::Names()
    call native int Driver::Compile(int32, string, string[], string[])
    ret
  literal:
    call string Driver::Units()
    call string [System.Runtime]System.String::IsInterned(string)
    call native int Driver::AddressOf(object)
    ret
  table:
    call class Type Driver::NamedType()
    call native int Driver::TableOf(class Type)
    ret
  type_object:
    call class Type Driver::NamedType()
    call native int Driver::AddressOf(object)
    ret
  init_flag:
    call class Type Driver::NamedType()
    call native int Driver::TableOf(class Type)
    call native int Statics::InitFlag(native int)
    ret
  static_field:
    // Both are read before either can fail, or the rest would be taken for a command.
    call string Driver::Text()
    call string Driver::Text()
    call native int Statics::AddressOf(string, string)
    ret
  describe:
    ldtoken [System.Runtime]System.Object
    call class Type Type::GetTypeFromHandle(valuetype TypeHandle)
    callvirt instance class Assembly Type::get_Assembly()
    callvirt instance string Assembly::get_Location()
    call void Driver::Say(string)
    sizeof valuetype [System.Private.CoreLib]System.Numerics.Vector`1<uint8>
    conv.i  ret
  }

  // The context stays entered, so that types are looked up in it.
  .method static void LoadAfresh()
  {
    .locals init (class Driver context, int32 index)
    newobj instance void Driver::.ctor()
    dup  stloc context
    call instance valuetype Context/ContextualReflectionScope Context::EnterContextualReflection()
    pop
    ldnull  stsfld class Module Driver::subject
    br test
  next:
    ldloc context
    ldsfld class List Driver::references
    ldloc index
    callvirt instance object List::get_Item(int32)
    castclass uint8[]
    newobj instance void Memory::.ctor(uint8[])
    callvirt instance class Assembly Context::LoadFromStream(class Stream)
    pop
    ldloc index  ldc.i4.1  add  stloc index
  test:
    ldloc index
    ldsfld class List Driver::references
    callvirt instance int32 List::get_Count()
    blt next
    ldloc context
    ldsfld uint8[] Driver::image
    newobj instance void Memory::.ctor(uint8[])
    callvirt instance class Assembly Context::LoadFromStream(class Stream)
    callvirt instance class Module Assembly::get_ManifestModule()
    stsfld class Module Driver::subject
    ret
  }

  .method static native int Compile(int32 token, string owner, string[] ofType, string[] ofMethod)
  {
    .locals init (class MethodBase target, valuetype MethodHandle handle, valuetype TypeHandle[] arguments)
    ldarg ofType  ldlen  ldarg ofMethod  ldlen  add
    newarr TypeHandle
    stloc arguments
    ldarg owner  call class Module Driver::ModuleOf(string)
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

  // The JIT put its literals and Type objects where nothing moves, and their addresses in the code.
  .method static native int AddressOf(object item)
  {
    ldarga item  conv.u  ldind.i
    ret
  }

  .method static native int TableOf(class Type ty)
  {
    .locals init (valuetype TypeHandle handle)
    ldarg ty  callvirt instance valuetype TypeHandle Type::get_TypeHandle()
    stloc handle
    ldloca handle  call instance native int TypeHandle::get_Value()
    ret
  }

  .method static class Type NamedType()
  {
    call string Driver::Text()  ldc.i4.1
    call class Type Type::GetType(string, bool)
    ret
  }

  .method static class Module ModuleOf(string name)
  {
    ldarg name  callvirt instance int32 [System.Runtime]System.String::get_Length()
    brtrue other
    ldsfld class Module Driver::subject
    ret
  other:
    ldarg name  call class Assembly Assembly::Load(string)
    callvirt instance class Module Assembly::get_ManifestModule()
    ret
  }

  .method static string Text()
  {
    ldsfld class Reader Driver::input
    callvirt instance string Reader::ReadString()
    ret
  }

  // A literal need not be valid UTF-16, so it comes unit by unit.
  .method static string Units()
  {
    .locals init (char[] units, int32 index)
    call int32 Driver::Number()
    newarr char  stloc units
    br test
  next:
    ldloc units  ldloc index
    ldsfld class Reader Driver::input
    callvirt instance uint16 Reader::ReadUInt16()
    stelem.i2
    ldloc index  ldc.i4.1  add  stloc index
  test:
    ldloc index  ldloc units  ldlen  conv.i4  blt next
    ldloc units  newobj instance void [System.Runtime]System.String::.ctor(char[])
    ret
  }

  .method static void Say(string text)
  {
    ldsfld class Writer Driver::data
    ldarg text  callvirt instance char[] [System.Runtime]System.String::ToCharArray()
    callvirt instance void Writer::Write(char[])
    ret
  }

  .method static uint8[] Bytes()
  {
    ldsfld class Reader Driver::input
    call int32 Driver::Number()
    callvirt instance uint8[] Reader::ReadBytes(int32)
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
    call string Driver::Text()
    stelem.ref
    ldloc index  ldc.i4.1  add  stloc index
  test:
    ldloc index  ldloc names  ldlen  conv.i4  blt next
    ldloc names
    ret
  }
}

// Where .NET 9 and 10 keep a class's statics. It asks the core library's private members by name,
// so a runtime that lacks one fails the command. None of them runs a static constructor.
.class Statics
{
  .method assembly static native int InitFlag(native int table)
  {
    ldarg table  ldfld valuetype Auxiliary* MethodTable::AuxiliaryData
    ldflda uint32 Auxiliary::Flags  conv.u
    ret
  }

  .method assembly static native int AddressOf(string owner, string name)
  {
    .locals init (class [System.Private.CoreLib]System.Reflection.RtFieldInfo info, class Type ty, native int slot)
    ldarg owner  ldc.i4.1  call class Type Type::GetType(string, bool)
    ldarg name  ldc.i4 58  // declared there, static, public or not
    callvirt instance class FieldInfo Type::GetField(string, valuetype [System.Runtime]System.Reflection.BindingFlags)
    castclass [System.Private.CoreLib]System.Reflection.RtFieldInfo
    dup  stloc info
    callvirt instance class Type FieldInfo::get_FieldType()  stloc ty
    // A thread's static has no one address.
    ldloc info
    call bool [System.Private.CoreLib]System.RuntimeFieldHandle::IsFastPathSupported(class [System.Private.CoreLib]System.Reflection.RtFieldInfo)
    brfalse none
    ldloc info
    call native int [System.Private.CoreLib]System.RuntimeFieldHandle::GetStaticFieldAddress(class [System.Private.CoreLib]System.Reflection.RtFieldInfo)
    stloc slot
    // Until some code needs the statics they have no base, and this is a 27-bit offset from null.
    ldloc slot  ldc.i4 27  shr.un  brfalse none
    ldloc ty  callvirt instance bool Type::get_IsValueType()  brfalse direct
    ldloc ty  callvirt instance bool Type::get_IsPrimitive()  brtrue direct
    ldloc ty  callvirt instance bool Type::get_IsEnum()  brtrue direct
    // A struct is in a box, after the MethodTable. Code has that address only if the box stays put.
    ldloc slot  ldind.i  brfalse none
    ldloc slot  ldind.i  ldc.i4.8  add
    ret
  direct:
    ldloc slot
    ret
  none:
    ldc.i4.0  conv.i
    ret
  }
}

// Copies the debug info of compiled code out of the runtime's memory. Only events give the address
// of code, and the trace cannot be read until this process is gone, so it listens for itself.
// All this is private to the runtime, and is used only on versions that are known.
.class Code
{
  .field static uint64 session
  .field static native int nibbles
  .field static int32 position

  .method assembly static void Watch()
  {
    .maxstack 10
    ldnull  ldc.i4.1  ldc.i4 256  // no file, the format, megabytes
    ldc.i4.1  newarr valuetype Provider
    dup  ldc.i4.0
    ldstr "Microsoft-Windows-DotNETRuntime"  ldc.i8 0x10  ldc.i4.5  ldnull  // the JIT, verbosely
    newobj instance void Provider::.ctor(string, uint64, uint32, string)
    stelem valuetype Provider
    call uint64 EventPipe::Enable(string, valuetype Format, uint32, valuetype Provider[])
    stsfld uint64 Code::session
    ret
  }

  // For each method: the address of its code, a size, and the info.
  .method assembly static void WriteDebugInfo(int32 countOffset)
  {
    .locals init (valuetype Event loaded, native int payload, native int code, native int header,
                  native int info, uint8[] copy)
  next:
    ldsfld uint64 Code::session  ldloca loaded  conv.u
    call bool EventPipe::GetNextEvent(uint64, valuetype Event*)
    brfalse done
    ldloca loaded  ldfld uint32 Event::EventID  ldc.i4 143  bne.un next
    ldloca loaded  ldfld native int Event::Payload  stloc payload
    // It must be compiled (8), and not dynamic (1): such code can be freed.
    ldloc payload  ldc.i4 32  add  ldind.i4  ldc.i4 9  and  ldc.i4.8  bne.un next
    ldloc payload  ldc.i4 16  add  ldind.i  stloc code
    ldloc code  ldc.i4.8  sub  ldind.i  stloc header
    // The header has the debug info first and the method fourth.
    ldloc header  ldc.i4 24  add  ldind.i  ldloc payload  ldind.i  bne.un next
    ldloc header  ldind.i  dup  stloc info  brfalse next
    ldloc info  ldarg countOffset  call int32 Code::SizeOf(native int, int32)
    newarr uint8  stloc copy
    ldloc copy  ldc.i4.0  ldelema uint8  ldloc info  ldloc copy  ldlen  conv.i4  unaligned. 1 cpblk
    ldsfld class Writer Driver::data
    dup  ldloc code  conv.u8  callvirt instance void Writer::Write(int64)
    dup  ldloc copy  ldlen  conv.i4  callvirt instance void Writer::Write(int32)
    ldloc copy  callvirt instance void Writer::Write(uint8[])
    br next
  done:
    ret
  }

  // `homes.rs` describes the layout.
  .method static int32 SizeOf(native int info, int32 countOffset)
  {
    .locals init (int32 size)
    ldc.i4.1  stloc size
    ldarg info  ldind.u1  ldc.i4.1  and  brfalse after_patchpoints
    ldarg info  ldc.i4.1  add  ldarg countOffset  add  unaligned. 1 ldind.i4
    ldc.i4.6  add  ldc.i4.4  mul  ldarg countOffset  add
    ldloc size  add  stloc size
  after_patchpoints:
    ldarg info  ldind.u1  ldc.i4.2  and  brfalse after_rich_info
    ldarg info  ldloc size  add  unaligned. 1 ldind.i4  ldc.i4.4  add
    ldloc size  add  stloc size
  after_rich_info:
    ldarg info  ldloc size  add  stsfld native int Code::nibbles
    ldc.i4.0  stsfld int32 Code::position
    call int32 Code::Number()  call int32 Code::Number()  add
    ldsfld int32 Code::position  ldc.i4.1  add  ldc.i4.1  shr  add
    ldloc size  add
    ret
  }

  .method static int32 Number()
  {
    .locals init (int32 nibble, int32 number)
  next:
    ldsfld native int Code::nibbles  ldsfld int32 Code::position  ldc.i4.1  shr  add  ldind.u1
    ldsfld int32 Code::position  ldc.i4.1  and  ldc.i4.4  mul  shr  stloc nibble
    ldsfld int32 Code::position  ldc.i4.1  add  stsfld int32 Code::position
    ldloc number  ldc.i4.3  shl  ldloc nibble  ldc.i4.7  and  or  stloc number
    ldloc nibble  ldc.i4.8  and  brtrue next
    ldloc number
    ret
  }
}

.class System.Runtime.CompilerServices.IgnoresAccessChecksToAttribute extends [System.Runtime]System.Attribute
{
  .method specialname rtspecialname instance void .ctor(string name)
  {
    ldarg.0  call instance void [System.Runtime]System.Attribute::.ctor()
    ret
  }
}
