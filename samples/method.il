// One method, pasted alone: a loop over an array, with a call in it.
//
// Move with the arrow keys, and watch the other two panes follow. Press `o` to see the locals move
// to the frame, or `s` to step through it with [1,2,3]. Then edit this file and save it: try `mul`
// for the first `add`, or break it.
.method static void RunningTotal(int32[] items)
{
    .locals init (int32 sum, int32 i)
            br.s    test
    next:   ldloc.0
            ldarg.0
            ldloc.1
            ldelem.i4
            add
            stloc.0
            ldloc.0
            call    void [System.Console]System.Console::WriteLine(int32)
            ldloc.1
            ldc.i4.1
            add
            stloc.1
    test:   ldloc.1
            ldarg.0
            ldlen
            conv.i4
            blt.s   next
            ret
}
