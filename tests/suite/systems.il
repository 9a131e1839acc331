.assembly extern mscorlib {}
.assembly systems {}

.class sealed sequential Pair extends [mscorlib]System.ValueType {
  .field public int64 A
  .field public int64 B
}

.class Systems {
  .method static int32 Mixed(int32 a, float64 b, int32 c, float32 d) noinlining {
    // X64-WINDOWS: {{xmm1}}
    // X64-WINDOWS: {{r8d}}
    // X64-LINUX: {{esi}}
    // ARM64-WINDOWS: w1
    ldarg a  ldarg b  conv.i4  add  ldarg c  add  ldarg d  conv.i4  add  ret
  }

  .method static int32 Narrow(int64, int64, int64, int64, int64, int64, int64, int64,
      int8 i, int16 j, uint8 k, int32 l, int8 m) noinlining {
    // ARM64-OSX: ldrsb {{w[0-9]+}}, [fp, #0x10]
    // ARM64-OSX: ldrsh {{w[0-9]+}}, [fp, #0x12]
    // ARM64-OSX: ldrb {{w[0-9]+}}, [fp, #0x14]
    // ARM64-OSX: ldr {{w[0-9]+}}, [fp, #0x18]
    // ARM64-WINDOWS: ldrsh {{w[0-9]+}}, [fp, #0x18]
    // X64-WINDOWS: byte ptr [rsp+0x48]
    ldarg k  ldc.i4.1  add  starg k
    ldarg i  ldarg j  add  ldarg k  add  ldarg l  add  ldarg m  add  ret
  }

  .method static valuetype Pair Swap(valuetype Pair p) noinlining {
    // X64-WINDOWS-NOT: rsp
    // X64-WINDOWS: qword ptr [rdx+0x08]
    // X64-LINUX-NOT: ptr
    .locals init (valuetype Pair swapped)
    ldloca swapped  ldarga p  ldfld int64 Pair::B  stfld int64 Pair::A
    ldloca swapped  ldarga p  ldfld int64 Pair::A  stfld int64 Pair::B
    ldloc swapped  ret
  }

  .method static float64 Half(float64 x) noinlining { ldarg x  ldc.r8 0.5  mul  ret }

  // A float that outlives calls, one of which throws through a method that has changed its register.
  .method static int32 Keeps(float64 x) noinlining {
    // X64-WINDOWS: vmovaps xmmword ptr [rsp+0x20], xmm6
    // X64-LINUX-NOT: xmm6
    ldarg x  call float64 Systems::Half(float64)  pop
    call void Systems::Catches()
    ldarg x  call float64 Systems::Half(float64)  ldarg x  add  conv.i4  ret
  }

  .method static void Catches() noinlining {
    .try { ldc.r8 99  call void Systems::Throws(float64)  leave done }
    catch object { pop  leave done }
    done: ret
  }

  .method static void Throws(float64 x) noinlining {
    ldarg x  call float64 Systems::Half(float64)  pop
    ldarg x  call float64 Systems::Half(float64)  pop
    ldarg x  call float64 Systems::Half(float64)  ldarg x  add
    box [mscorlib]System.Double  throw
  }

  .method static int32 Buffer(int32 size) noinlining {
    // X64-WINDOWS: lea rbp, [rsp+0x20]
    ldarg size  localloc  dup  ldc.i4.7  stind.i4  call void Systems::Catches()  ldind.i4  ret
  }

  .method static int32 Callback(int32 a, float64 b) {
    .custom instance void [mscorlib]System.Runtime.InteropServices.UnmanagedCallersOnlyAttribute::.ctor()
    ldarg a  ldarg b  conv.i4  add  ret
  }

  .method static int32 Native() noinlining {
    // X64-WINDOWS: push rdi
    // X64-WINDOWS-NEXT: push rsi
    // X64-WINDOWS: lea rcx,
    // X64-WINDOWS-NEXT: call CORINFO_HELP_INIT_PINVOKE_FRAME
    ldc.i4.2  ldc.r8 3  ldftn int32 Systems::Callback(int32, float64)
    calli unmanaged cdecl int32(int32, float64)  ret
  }

  .method static void Main() {
    .entrypoint
    .maxstack 13
    .locals init (valuetype Pair p)
    ldc.i4 1000  ldc.r8 200  ldc.i4 30  ldc.r4 4
    call int32 Systems::Mixed(int32, float64, int32, float32)
    call void [mscorlib]System.Console::WriteLine(int32)

    ldc.i8 1  dup  dup  dup  dup  dup  dup  dup  ldc.i4.m1  ldc.i4 -300  ldc.i4 255  ldc.i4 257  ldc.i4 -2
    call int32 Systems::Narrow(int64, int64, int64, int64, int64, int64, int64, int64, int8, int16, uint8, int32, int8)
    call void [mscorlib]System.Console::WriteLine(int32)

    ldloca p  ldc.i8 21  stfld int64 Pair::B
    ldloc p  call valuetype Pair Systems::Swap(valuetype Pair)  ldfld int64 Pair::A
    call void [mscorlib]System.Console::WriteLine(int64)

    ldc.r8 8  call int32 Systems::Keeps(float64)  call void [mscorlib]System.Console::WriteLine(int32)
    ldc.i4 40  call int32 Systems::Buffer(int32)  call void [mscorlib]System.Console::WriteLine(int32)
    call int32 Systems::Native()  call void [mscorlib]System.Console::WriteLine(int32)
    ret
  }
}
