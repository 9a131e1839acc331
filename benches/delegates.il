// Times two delegates whose methods do the same: one over an instance method, and one closed over
// a static method. Prints, 200 times over, the nanoseconds that each took for as many calls as the
// argument says.
.assembly extern System.Runtime {}
.assembly extern System.Console {}
.assembly delegates {}

.class sealed Large extends [System.Runtime]System.ValueType
{
    .field public int64 A
    .field public int64 B
    .field public int64 C
}

.class sealed Source extends [System.Runtime]System.MulticastDelegate
{
    .method public specialname rtspecialname instance void .ctor(object, native int) runtime {}
    .method public virtual instance valuetype Large Invoke() runtime {}
}

.class Bench extends [System.Runtime]System.Object
{
    .method specialname rtspecialname instance void .ctor() { ret }

    .method instance valuetype Large Instance()
    {
        .locals init (valuetype Large result)
        ldloc   result
        ret
    }

    .method static valuetype Large Static(object target)
    {
        .locals init (valuetype Large result)
        ldloc   result
        ret
    }

    .method static void Time(class Source source, int32 calls) noinlining
    {
        .locals (int64 start)
        call    int64 [System.Runtime]System.Diagnostics.Stopwatch::GetTimestamp()
        stloc   start
    again:
        ldarg   source
        callvirt instance valuetype Large Source::Invoke()
        pop
        ldarg   calls
        ldc.i4.1
        sub
        dup
        starg   calls
        brtrue  again
        call    int64 [System.Runtime]System.Diagnostics.Stopwatch::GetTimestamp()
        ldloc   start
        sub
        call    void [System.Console]System.Console::WriteLine(int64)
        ret
    }

    .method static void Main(string[] words)
    {
        .entrypoint
        .locals init (int32 calls, int32 round)
        ldarg   words
        ldc.i4.0
        ldelem.ref
        call    int32 [System.Runtime]System.Int32::Parse(string)
        stloc   calls

    again:
        newobj  instance void Bench::.ctor()
        ldftn   instance valuetype Large Bench::Instance()
        newobj  instance void Source::.ctor(object, native int)
        ldloc   calls
        call    void Bench::Time(class Source, int32)

        newobj  instance void Bench::.ctor()
        ldftn   valuetype Large Bench::Static(object)
        newobj  instance void Source::.ctor(object, native int)
        ldloc   calls
        call    void Bench::Time(class Source, int32)

        ldloc   round
        ldc.i4.1
        add
        dup
        stloc   round
        ldc.i4  200
        blt     again
        ret
    }
}
