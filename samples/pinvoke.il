// What a P/Invoke costs: the call itself is one instruction, and the rest tells the runtime that
// this thread is in native code, so that a collection need not wait for it.
//
// Select the call in the IL pane and press `e` to read the whole sequence. Then press `]`: two
// calls share the set-up of the frame, but each pays for its own switch of GC mode.
.class abstract sealed Native extends [System.Runtime]System.Object
{
    .method static pinvokeimpl("libc" as "abs" cdecl) int32 Abs(int32 number) preservesig {}

    .method static int32 Once(int32 number)
    {
        ldarg.0
        call    int32 Native::Abs(int32)    //! abs() from the C library
        ret
    }

    .method static int32 Twice(int32 x, int32 y)
    {
        ldarg.0
        call    int32 Native::Abs(int32)    //! first call
        ldarg.1
        call    int32 Native::Abs(int32)    //! second call, through the same frame
        add
        ret
    }
}
