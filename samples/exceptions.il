// Exceptions: entering a try block takes no instruction. Each handler is a funclet, a small
// function after the method's body that shares its frame.
//
// Select an instruction in a handler to find its funclet. Look at the table of locals above the
// code: a local that a handler uses cannot stay in a register.
.class abstract sealed Exceptions extends [System.Runtime]System.Object
{
    .field static int32 Attempts

    .method static int32 CatchAndFinally(int32 a, int32 b)
    {
        .locals init (int32 result)
        .try
        {
            .try
            {
                ldarg.0
                ldarg.1
                mul.ovf                     //! checked(a * b)
                stloc.0
                leave.s done
            }
            catch [System.Runtime]System.OverflowException
            {
                pop
                ldc.i4.m1
                stloc.0                     //! result = -1
                leave.s done
            }
        }
        finally
        {
            ldsfld  int32 Exceptions::Attempts
            ldc.i4.1
            add
            stsfld  int32 Exceptions::Attempts  //! on every way out
            endfinally
        }
        done: ldloc.0
        ret
    }

    // A filter runs before any frame is unwound, and answers 1 to take the exception.
    .method static int32 Filter(int32[] items, bool isForgiving)
    {
        .locals init (int32 result)
        .try
        {
            ldarg.0
            ldc.i4.0
            ldelem.i4
            stloc.0
            leave.s done
        }
        filter
        {
            pop
            ldarg.1
            endfilter                       //! catch when (isForgiving)
        }
        {
            pop
            leave.s done
        }
        done: ldloc.0
        ret
    }
}
