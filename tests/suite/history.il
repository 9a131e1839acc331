// Much that looking back must undo: frames that end, filters and finally blocks, a static
// constructor, writes by the core library, and objects whose memory a collection hands on.
.assembly extern System.Runtime {}
.assembly extern System.Collections {}
.assembly extern System.Console {}
.assembly History {}

.class Node extends [System.Runtime]System.Object
{
    .field public int32 Value
    .field public class Node Next
    .method instance void .ctor(int32 v, class Node next)
    {
        ldarg.0 ldarg.1 stfld int32 Node::Value
        ldarg.0 ldarg.2 stfld class Node Node::Next
        ret
    }
}

.class sequential sealed Pair extends [System.Runtime]System.ValueType
{
    .field public int16 Low
    .field public float64 High
    .method instance void .ctor(int32 n)
    {
        ldarg.0 ldarg.1 stfld int16 Pair::Low
        ldarg.0 ldc.i4.s 60 ldarg.1 div conv.r8 stfld float64 Pair::High
        ret
    }
}

.class Late extends [System.Runtime]System.Object
{
    .field public static int32[] Table
    .field public static uint8 Calls
    .method static specialname rtspecialname void .cctor()
    {
        ldc.i4.4 newarr int32 stsfld int32[] Late::Table
        ret
    }
}

.class abstract sealed Program extends [System.Runtime]System.Object
{
    .method static class Node Chain(int32 length, int32 seed)
    {
        ldarg.0 brtrue.s more
        ldnull ret
    more:
        ldarg.0 ldarg.1 mul
        ldarg.0 ldc.i4.1 sub ldarg.1 call class Node Program::Chain(int32, int32)
        newobj instance void Node::.ctor(int32, class Node)
        ret
    }

    .method static void Bump(int32& target)
    {
        ldarg.0 dup ldind.i4 ldc.i4.3 add stind.i4
        ldsfld uint8 Late::Calls ldc.i4.1 add stsfld uint8 Late::Calls
        ret
    }

    .method static int32 Descending(int32 a, int32 b)
    {
        ldarg.1 ldarg.0 sub ret
    }

    // Throws for 0 in a constructor, and for 4 and 5 in the midst of straight code.
    .method static valuetype Pair Risky(int32 n, int32& tries)
    {
        .locals init (valuetype Pair pair, int32 twice)
        .try
        {
            ldarg.0 newobj instance void Pair::.ctor(int32) stloc.0
            ldsfld int32[] Late::Table dup
            ldarg.0 ldc.i4.2 mul stloc.1
            ldc.i4.0 ldloc.1 stelem.i4
            ldarg.0 ldloc.1 stelem.i4
            leave.s done
        }
        finally
        {
            ldarg.1 call void Program::Bump(int32&)
            endfinally
        }
    done:
        ldloc.0 ret
    }

    .method static void Main()
    {
        .entrypoint
        .locals init (int32 round, int32 tries, class Node chain, valuetype Pair pair, int32[] large,
            class [System.Collections]System.Collections.Generic.List`1<int32> list, int32 sum,
            int32 i, int32* scratch)
        newobj instance void class [System.Collections]System.Collections.Generic.List`1<int32>::.ctor()
        stloc list
        ldc.i4.8 localloc stloc scratch
        br test
    again:
        ldc.i4.3 ldloc round call class Node Program::Chain(int32, int32) stloc chain
        ldloc chain ldflda int32 Node::Value call void Program::Bump(int32&)
        ldloc round ldc.i4 3000 mul ldc.i4 3000 add newarr int32 stloc large
        ldloc large ldc.i4.2 ldelema int32 call void Program::Bump(int32&)
        ldloc scratch ldloc round stind.i4
        ldloc list ldloc scratch ldind.i4
        callvirt instance void class [System.Collections]System.Collections.Generic.List`1<int32>::Add(!0)
        .try
        {
            ldloc round ldloca tries call valuetype Pair Program::Risky(int32, int32&) stloc pair
            leave.s after
        }
        filter
        {
            pop ldloc sum ldc.i4.s 100 add stloc sum
            ldc.i4.1 endfilter
        }
        {
            callvirt instance string [System.Runtime]System.Exception::get_Message()
            call void [System.Console]System.Console::WriteLine(string)
            leave.s after
        }
    after:
        ldc.i4.0 stloc i
        br.s inner_test
    inner:
        ldloc sum ldsfld int32[] Late::Table ldloc i ldelem.i4 add stloc sum
        ldloca pair ldloc sum stfld int16 Pair::Low
        ldloc i ldc.i4.1 add stloc i
    inner_test:
        ldloc i ldc.i4.4 blt.s inner
        ldloc list ldnull ldftn int32 Program::Descending(int32, int32)
        newobj instance void class [System.Runtime]System.Comparison`1<int32>::.ctor(object, native int)
        callvirt instance void class [System.Collections]System.Collections.Generic.List`1<int32>::Sort(class [System.Runtime]System.Comparison`1<!0>)
        ldsfld int32[] Late::Table ldc.i4.0 ldloc large ldc.i4.4 ldc.i4.4
        call void [System.Runtime]System.Array::Copy(class [System.Runtime]System.Array, int32, class [System.Runtime]System.Array, int32, int32)
        call void [System.Runtime]System.GC::Collect()
        ldloc round ldc.i4.1 add stloc round
    test:
        ldloc round ldc.i4.6 blt again
        ldloc sum call void [System.Console]System.Console::WriteLine(int32)
        ret
    }
}
