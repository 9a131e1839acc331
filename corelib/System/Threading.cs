// A program has one thread, so plain reads and writes are atomic and no lock is ever contended.
namespace System.Threading;

public static class Interlocked
{
    public static int Add(ref int location1, int value) => location1 += value;
    public static long Add(ref long location1, long value) => location1 += value;
    public static int Increment(ref int location) => ++location;
    public static long Increment(ref long location) => ++location;
    public static int Decrement(ref int location) => --location;
    public static long Decrement(ref long location) => --location;
    public static long Read(ref readonly long location) => location;
    public static void MemoryBarrier() { }

    public static int Exchange(ref int location1, int value) => Exchange<int>(ref location1, value);
    public static long Exchange(ref long location1, long value) => Exchange<long>(ref location1, value);
    public static nint Exchange(ref nint location1, nint value) => Exchange<nint>(ref location1, value);
    public static float Exchange(ref float location1, float value) => Exchange<float>(ref location1, value);
    public static double Exchange(ref double location1, double value) => Exchange<double>(ref location1, value);
    public static object Exchange(ref object location1, object value) => Exchange<object>(ref location1, value);

    public static T Exchange<T>(ref T location1, T value)
    {
        T old = location1;
        location1 = value;
        return old;
    }

    public static int CompareExchange(ref int location1, int value, int comparand) => location1 == comparand ? Exchange(ref location1, value) : location1;
    public static long CompareExchange(ref long location1, long value, long comparand) => location1 == comparand ? Exchange(ref location1, value) : location1;
    public static nint CompareExchange(ref nint location1, nint value, nint comparand) => location1 == comparand ? Exchange(ref location1, value) : location1;
    public static object CompareExchange(ref object location1, object value, object comparand) => CompareExchange<object>(ref location1, value, comparand);
    public static T CompareExchange<T>(ref T location1, T value, T comparand) where T : class => location1 == comparand ? Exchange(ref location1, value) : location1;
}

public static class Monitor
{
    public static void Enter(object obj) => ArgumentNullException.ThrowIfNull(obj);
    public static void Enter(object obj, ref bool lockTaken) { Enter(obj); lockTaken = true; }
    public static void Exit(object obj) => ArgumentNullException.ThrowIfNull(obj);
}

public sealed class Lock
{
    public void Enter() { }
    public void Exit() { }
    public Scope EnterScope() => default;
    public ref struct Scope { public void Dispose() { } }
}

public static class Volatile
{
    public static bool Read(ref readonly bool location) => location;
    public static int Read(ref readonly int location) => location;
    public static long Read(ref readonly long location) => location;
    public static T Read<T>(ref readonly T location) where T : class => location;
    public static void Write(ref bool location, bool value) => location = value;
    public static void Write(ref int location, int value) => location = value;
    public static void Write(ref long location, long value) => location = value;
    public static void Write<T>(ref T location, T value) where T : class => location = value;
}
