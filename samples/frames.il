// Prologs and epilogs: a method pays only for the frame that it needs.
//
// Go through the methods with `]`, and read the first and last groups of each. Every step of a
// prolog is a node in the tree pane. Press `t` for the ARM64 shapes.
.class abstract sealed Frames extends [System.Runtime]System.Object
{
    // No call and no local in memory, so nothing to save.
    .method static int32 Leaf(int32 a, int32 b) noinlining
    {
        ldarg.0
        ldarg.1
        add
        ret
    }

    // A call needs the stack aligned to 16 bytes.
    .method static int32 Caller(int32 a)
    {
        ldarg.0
        ldc.i4.1
        call    int32 Frames::Leaf(int32, int32)
        neg
        ret
    }

    // Values that outlive a call go in callee-saved registers, which the prolog must save.
    .method static int32 SavesRegisters(int32 a, int32 b)
    {
        ldarg.0
        ldarg.1
        call    int32 Frames::Leaf(int32, int32)
        ldarg.0
        mul                                 //! a is still needed after the call
        ldarg.1
        sub                                 //! and so is b
        ret
    }

    // The stack pointer moves at run time, so the epilog finds its way back by the frame pointer.
    .method static uint8 Dynamic(int32 size)
    {
        ldarg.0
        conv.u
        localloc                            //! stackalloc byte[size]
        call    uint8 Frames::Fill(void*)
        ret
    }

    // A frame larger than a page must touch each page in turn, or it could jump the guard page.
    .method static uint8 Large()
    {
        .locals (valuetype Pages buffer)
        ldloca.s buffer
        conv.u
        call    uint8 Frames::Fill(void*)
        ret
    }

    .method static uint8 Fill(void* memory) noinlining
    {
        ldarg.0
        ldc.i4.1
        stind.i1
        ldc.i4.1
        ret
    }
}

.class sequential sealed Pages extends [System.Runtime]System.ValueType
{
    .size 20000
}
