// What only a static, a byref or a struct in an array refers to outlives collections.
.assembly extern mscorlib {}
.assembly collector {}

.class sequential sealed Slot extends [mscorlib]System.ValueType {
    .field public int64 before
    .field public string text
}

.class Program {
    .field static valuetype Slot[] slots

    // Garbage of every size, which is written to so that reused memory shows.
    .method static void Churn() {
        .locals init (int32 size)
    again:
        ldloc size  ldc.i4 37  add  stloc size
        ldc.i4 63  ldloc size  ldc.i4 50  rem  newobj instance void [mscorlib]System.String::.ctor(char, int32)  pop
        ldloc size  newarr [mscorlib]System.Byte  ldc.i4.0  ldc.i4.m1  stelem.i1
        ldloc size  ldc.i4 40000  blt again
        ret
    }

    .method static int32& Interior() noinlining {
        ldc.i4 30000  newarr [mscorlib]System.Int32  ldc.i4 29999  ldelema [mscorlib]System.Int32
        dup  ldc.i4 41  stind.i4
        ret
    }

    .method static void Main() {
        .entrypoint
        .locals init (int32& inside)
        ldc.i4.3  newarr Slot  stsfld valuetype Slot[] Program::slots
        ldsfld valuetype Slot[] Program::slots  ldc.i4.2  ldelema Slot
        ldc.i4 120  ldc.i4.5  newobj instance void [mscorlib]System.String::.ctor(char, int32)
        stfld string Slot::text
        call int32& Program::Interior()  stloc inside

        call void Program::Churn()
        call void [mscorlib]System.GC::Collect()
        call void Program::Churn()

        ldloc inside  ldind.i4  call void [mscorlib]System.Console::WriteLine(int32)
        ldsfld valuetype Slot[] Program::slots  ldc.i4.2  ldelema Slot  ldfld string Slot::text
        call void [mscorlib]System.Console::WriteLine(string)
        ret
    }
}
