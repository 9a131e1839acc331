// Zeroing locals: what `.locals init` costs, and what is zeroed even without it.
//
// Go through the methods with `]`, and read each prolog. The way of zeroing changes with the size.
// Delete an `init` and save, to see the stores go.
.class abstract sealed Zeroing extends [System.Runtime]System.Object
{
    // A few bytes take plain stores.
    .method static void Small()
    {
        .locals init (int64 number)
        ldloca.s number                     //! its address escapes, so it must live in the frame
        call    void Zeroing::Use<int64>(!!0&)
        ret
    }

    // More take a run of vector stores.
    .method static void Medium()
    {
        .locals init (valuetype Bytes96 block)
        ldloca.s block
        call    void Zeroing::Use<valuetype Bytes96>(!!0&)
        ret
    }

    // Many take a loop.
    .method static void Large()
    {
        .locals init (valuetype Bytes1024 block)
        ldloca.s block
        call    void Zeroing::Use<valuetype Bytes1024>(!!0&)
        ret
    }

    // Without `init`, only the reference is zeroed: the collector must never see garbage in it.
    .method static void ReferencesOnly()
    {
        .locals (valuetype Bytes1024 block, object reference)
        ldloca.s block                      //! holds whatever the stack held
        call    void Zeroing::Use<valuetype Bytes1024>(!!0&)
        ldloca.s reference                  //! holds null
        call    void Zeroing::Use<object>(!!0&)
        ret
    }

    .method static void Use<T>(!!T& variable) noinlining
    {
        ret
    }
}

.class sequential sealed Bytes96 extends [System.Runtime]System.ValueType
{
    .size 96
    .field public int64 First
}

.class sequential sealed Bytes1024 extends [System.Runtime]System.ValueType
{
    .size 1024
    .field public int64 First
}
