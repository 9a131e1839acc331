namespace System
{
    public static class Environment
    {
        public static extern int ExitCode { [MethodImpl(InternalCall)] get; [MethodImpl(InternalCall)] set; }
        [MethodImpl(InternalCall)] public static extern void Exit(int exitCode);
        [MethodImpl(InternalCall)] public static extern void FailFast(string message);
        [MethodImpl(InternalCall)] public static extern string GetEnvironmentVariable(string variable);

        public static string NewLine => "\n";
        public static bool Is64BitProcess => true;
        public static bool Is64BitOperatingSystem => true;
        public static int ProcessorCount => 1;
        public static int CurrentManagedThreadId => 1;
        public static long TickCount64 => Diagnostics.Stopwatch.GetTimestamp() / 1_000_000;
        public static int TickCount => (int)TickCount64;
    }

    public sealed class OperatingSystem
    {
        static extern string Name { [MethodImpl(InternalCall)] get; }
        public static bool IsWindows() => Name == "windows";
        public static bool IsLinux() => Name == "linux";
        public static bool IsMacOS() => Name == "macos";
    }

    public enum GCCollectionMode { Default, Forced, Optimized, Aggressive }

    /// There is one generation, and finalizers never run.
    public static class GC
    {
        [MethodImpl(InternalCall)] public static extern void Collect();
        [MethodImpl(InternalCall)] public static extern int CollectionCount(int generation);
        [MethodImpl(InternalCall)] public static extern long GetTotalMemory(bool forceFullCollection);
        [MethodImpl(NoInlining)] public static void KeepAlive(object obj) { }
        public static void Collect(int generation) => Collect();
        public static void WaitForPendingFinalizers() { }
        public static void Collect(int generation, GCCollectionMode mode) => Collect();
        public static void Collect(int generation, GCCollectionMode mode, bool blocking) => Collect();
        public static void Collect(int generation, GCCollectionMode mode, bool blocking, bool compacting) => Collect();
        public static int MaxGeneration => 0;
        public static int GetGeneration(object obj) => 0;
        public static T[] AllocateArray<T>(int length, bool pinned) => new T[length];
        public static T[] AllocateUninitializedArray<T>(int length, bool pinned) => new T[length];
        public static void AddMemoryPressure(long bytesAllocated) { }
        public static void RemoveMemoryPressure(long bytesAllocated) { }
        public static void ReRegisterForFinalize(object obj) { }
        public static void SuppressFinalize(object obj) { }
    }
}

namespace System.Diagnostics
{
    /// No debugger listens, so what is written goes nowhere.
    public static class Debug
    {
        public static void Assert(bool condition) => Assert(condition, "");
        public static void Assert(bool condition, string message) { if (!condition) Fail(message); }
        public static void Fail(string message) => Environment.FailFast("Assertion failed.\n" + message);
        public static void WriteLine(string message) { }
        public static void WriteLine(object value) { }
    }

    public static class Trace
    {
        public static void Assert(bool condition) => Debug.Assert(condition);
        public static void Assert(bool condition, string message) => Debug.Assert(condition, message);
        public static void WriteLine(string message) { }
    }

    public static class Debugger
    {
        public static bool IsAttached => false;
        public static void Break() { }
    }

    public class Stopwatch
    {
        public static readonly long Frequency = 1_000_000_000;
        public static readonly bool IsHighResolution = true;
        [MethodImpl(InternalCall)] public static extern long GetTimestamp();

        long elapsed, started;

        public bool IsRunning { get; private set; }
        public long ElapsedTicks => IsRunning ? elapsed + GetTimestamp() - started : elapsed;
        public long ElapsedMilliseconds => ElapsedTicks / 1_000_000;
        public TimeSpan Elapsed => GetElapsedTime(0, ElapsedTicks);
        public static TimeSpan GetElapsedTime(long startingTimestamp) => GetElapsedTime(startingTimestamp, GetTimestamp());
        public static TimeSpan GetElapsedTime(long startingTimestamp, long endingTimestamp) => new((endingTimestamp - startingTimestamp) / 100);

        public static Stopwatch StartNew() { var watch = new Stopwatch(); watch.Start(); return watch; }
        public void Start() { Stop(); started = GetTimestamp(); IsRunning = true; }
        public void Stop() { elapsed = ElapsedTicks; IsRunning = false; }
        public void Reset() { elapsed = 0; IsRunning = false; }
        public void Restart() { Reset(); Start(); }
    }
}
