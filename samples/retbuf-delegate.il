// The one call that needs its registers swapped on the way: a delegate that is closed over a
// static method which returns a large struct.
//
// In Use, press Enter on the call in the code pane to see the ThisPtrRetBufPrecode and its worker.
// Then switch the target: ARM64 needs neither. `jitview run --engine jit` prints 42.
.class abstract sealed RetBuf extends [System.Runtime]System.Object
{
    .method static int64 Use(class TripleSource source) noinlining
    {
        ldarg.0
        callvirt instance valuetype Triple TripleSource::Invoke()   //! passes the target, then the buffer
        ldfld   int64 Triple::Last
        ret
    }

    .method static valuetype Triple Measure(string text)
    {
        .locals init (valuetype Triple result)
        ldloca  result
        ldarg.0                                                     //! expects the buffer, then this
        callvirt instance int32 [System.Runtime]System.String::get_Length()
        conv.i8
        stfld   int64 Triple::Last
        ldloc   result
        ret
    }

    .method static void Main()
    {
        .entrypoint
        ldstr   "This string becomes the delegate's target."
        ldftn   valuetype Triple RetBuf::Measure(string)
        newobj  instance void TripleSource::.ctor(object, native int)
        call    int64 RetBuf::Use(class TripleSource)
        call    void [System.Console]System.Console::WriteLine(int64)
        ret
    }
}

.class sealed Triple extends [System.Runtime]System.ValueType
{
    .field public int64 First
    .field public int64 Middle
    .field public int64 Last
}

.class sealed TripleSource extends [System.Runtime]System.MulticastDelegate
{
    .method public specialname rtspecialname instance void .ctor(object, native int) runtime {}
    .method public virtual instance valuetype Triple Invoke() runtime {}
}
