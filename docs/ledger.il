// A program with a bug to hunt. Fifty accounts of 100 pass money round, so the total should stay
// 5000, but it prints 4900. stepping.md finds the cause in a few keys.
.assembly extern System.Runtime {}
.assembly extern System.Console {}
.assembly Ledger {}

.class abstract sealed Program extends [System.Runtime]System.Object
{
    .method static void Main()
    {
        .entrypoint
        .locals init (int32[] balances, int32 i, int32 total)
        ldc.i4.s 50
        call    int32[] Program::Open(int32)
        stloc.0
        ldloc.0
        call    void Program::Settle(int32[])
        br.s    test
        next: ldloc.2
        ldloc.0
        ldloc.1
        ldelem.i4
        add
        stloc.2
        ldloc.1
        ldc.i4.1
        add
        stloc.1
        test: ldloc.1
        ldloc.0
        ldlen
        conv.i4
        blt.s   next
        ldloc.2
        call    void [System.Console]System.Console::WriteLine(int32)
        ret
    }

    .method static int32[] Open(int32 count) noinlining
    {
        .locals init (int32[] balances)
        ldarg.0
        newarr  int32
        stloc.0
        next: ldarg.0
        ldc.i4.1
        sub
        starg.s count
        ldloc.0
        ldarg.0
        ldc.i4.s 100
        stelem.i4
        ldarg.0
        brtrue.s next
        ldloc.0
        ret
    }

    // Each account pays its partner 100, and the partner pays it back.
    .method static void Settle(int32[] balances) noinlining
    {
        .locals init (int32 account, int32 partner)
        next: ldloc.0
        ldc.i4.s 38
        add
        ldc.i4.2
        div
        stloc.1
        ldarg.0
        ldloc.0
        ldloc.1
        call    void Program::Transfer(int32[], int32, int32)
        ldloc.0
        ldloc.1
        beq.s   done
        ldarg.0
        ldloc.1
        ldloc.0
        call    void Program::Transfer(int32[], int32, int32)
        ldloc.0
        ldc.i4.1
        add
        stloc.0
        br.s    next
        done: ret
    }

    .method static void Transfer(int32[] balances, int32 payer, int32 payee) noinlining
    {
        .locals init (int32 left)
        ldarg.0
        ldarg.1
        ldelem.i4
        ldc.i4.s 100
        sub
        stloc.0
        ldarg.0
        ldarg.2
        ldarg.0
        ldarg.2
        ldelem.i4
        ldc.i4.s 100
        add
        stelem.i4
        ldarg.0
        ldarg.1
        ldloc.0
        stelem.i4
        ret
    }
}
