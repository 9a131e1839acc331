// A program to step through, with its evaluation stack in view.
//
// Press `s` to start and to step into calls, `S` to step over them, and `,` to look back. Set a
// breakpoint with `b` and run to it with `r`. The third division throws: press `E` to stop
// there, then step, and watch the finally block run before the catch block does.
.assembly extern System.Runtime {}
.assembly extern System.Console {}
.assembly Stepping {}

.class sequential sealed Tally extends [System.Runtime]System.ValueType
{
    .field public int32 Sum
    .field public int32 Count
}

.class abstract sealed Program extends [System.Runtime]System.Object
{
    .method static void Main()
    {
        .entrypoint
        .locals init (int32 divisor, valuetype Tally tally)
        ldc.i4.2
        stloc.0
        .try
        {
            next: ldloca.s tally
            ldc.i4.s 12
            ldloc.0
            call    int32 Program::Divide(int32, int32)     //! 12 / divisor
            call    void Program::Add(valuetype Tally&, int32)
            ldloc.0
            ldc.i4.1
            sub
            stloc.0
            br.s    next
        }
        catch [System.Runtime]System.DivideByZeroException
        {
            callvirt instance string [System.Runtime]System.Exception::get_Message()
            call    void [System.Console]System.Console::WriteLine(string)
            leave.s done
        }
        done: ldloca.s tally
        ldfld   int32 Tally::Sum
        call    void [System.Console]System.Console::WriteLine(int32)
        ret
    }

    .method static int32 Divide(int32 dividend, int32 divisor) noinlining
    {
        .locals init (int32 quotient)
        .try
        {
            ldarg.0
            ldarg.1
            div                                             //! throws when the divisor is 0
            stloc.0
            leave.s done
        }
        finally
        {
            ldstr   "leaving Divide"
            call    void [System.Console]System.Console::WriteLine(string)
            endfinally
        }
        done: ldloc.0
        ret
    }

    .method static void Add(valuetype Tally& tally, int32 amount) noinlining
    {
        ldarg.0
        ldarg.0
        ldfld   int32 Tally::Sum
        ldarg.1
        add
        stfld   int32 Tally::Sum
        ldarg.0
        ldarg.0
        ldfld   int32 Tally::Count
        ldc.i4.1
        add
        stfld   int32 Tally::Count
        ret
    }
}
