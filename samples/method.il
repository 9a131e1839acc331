// One method, pasted alone: a loop over an array, with a call in it.
//
// Move with the arrow keys, and watch the other two panes follow. Press `o` to see the locals move
// to the frame. Then edit this file and save it: try `mul` for `add`, or break it.
.method static int32 SumOfScores(int32[] items)
{
    .locals init (int32 sum, int32 i)
            br.s    test
    next:   ldloc.0
            ldarg.0
            ldloc.1
            ldelem.i4                       //! items[i]
            call    int32 Rules::Score(int32)
            add                             //! sum += score
            stloc.0
            ldloc.1
            ldc.i4.1
            add                             //! i++
            stloc.1
    test:   ldloc.1
            ldarg.0
            ldlen
            conv.i4
            blt.s   next                    //! while i < items.Length
            ldloc.0
            ret
}
